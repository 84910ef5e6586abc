// Turns the command or script that launches Megatron-LM into a training job.
#pragma once

#include "import/draft.hpp"
#include "io/source_file.hpp"

namespace weft {

struct MegatronJob {
  Value keys;  ///< without its name and kind
  std::int64_t gpus = 0;
  std::int64_t gpus_per_server = 8;
};

bool is_megatron_launch(const SourceFile& file);
MegatronJob read_megatron_launch(const SourceFile& file, Draft& draft);

}  // namespace weft
