// The readers of cabling files. Each adds a file's nodes and cables to the plan.
#pragma once

#include "import/cabling/cable_plan.hpp"
#include "io/words.hpp"

namespace weft {

bool is_ibnetdiscover(const SourceFile& file);
void read_ibnetdiscover(const SourceFile& file, CablePlan& plan, Draft& draft);

bool is_iblinkinfo(const SourceFile& file);
void read_iblinkinfo(const SourceFile& file, CablePlan& plan, Draft& draft);

bool is_dump_fts(const SourceFile& file);
void read_dump_fts(const SourceFile& file, CablePlan& plan, Draft& draft);

bool is_slurm_topology(const SourceFile& file);
void read_slurm_topology(const SourceFile& file, CablePlan& plan, Draft& draft);

bool is_dot(const SourceFile& file);
void read_dot(const SourceFile& file, CablePlan& plan, Draft& draft);

bool is_simai_topology(const SourceFile& file);
void read_simai_topology(const SourceFile& file, CablePlan& plan, Draft& draft);

bool is_air_topology(const Value& document);
void read_air_topology(const SourceFile& file, const Value& document, CablePlan& plan,
                       Draft& draft);

bool is_containerlab(const Value& document);
void read_containerlab(const SourceFile& file, const Value& document, CablePlan& plan,
                       Draft& draft);

}  // namespace weft
