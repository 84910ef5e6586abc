// The built-in algorithms of a NIC, one to a file.
#pragma once

#include "wire/transport.hpp"

namespace weft {

void add_go_back_n(Catalog& catalog);
void add_ddp(Catalog& catalog);
void add_mrc(Catalog& catalog);
void add_tcp(Catalog& catalog);
void add_udp(Catalog& catalog);

void add_dcqcn(Catalog& catalog);
void add_dcqcn_paper(Catalog& catalog);
void add_spectrum_x_control(Catalog& catalog);
void add_switch_rate_control(Catalog& catalog);
void add_nscc(Catalog& catalog);
void add_ib_control(Catalog& catalog);
void add_hpcc(Catalog& catalog);
void add_timely(Catalog& catalog);
void add_dctcp(Catalog& catalog);
void add_cubic(Catalog& catalog);

}  // namespace weft
