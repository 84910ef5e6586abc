#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace weft {

enum class Exit { done = 0, internal_error = 1, bad_input = 2, unfinished = 3 };

struct Arguments {
  std::filesystem::path scenario;
  std::vector<std::filesystem::path> files;
  std::vector<std::string> assignments;
  std::filesystem::path out;
  std::string traced_job;
  unsigned threads = 0;
  bool json = false;
  bool quiet = false;
};

Exit run_command(const Arguments& arguments);
Exit check_command(const Arguments& arguments);
Exit import_command(const Arguments& arguments);
Exit reference_command(const Arguments& arguments);

}  // namespace weft
