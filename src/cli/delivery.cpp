#include "cli/delivery.hpp"

#include "cli/streams.hpp"
#include "core/spelling.hpp"
#include "report/json.hpp"

namespace weft {
namespace {

constexpr const char* kPartialFolder = "partial";

enum class Saved { nothing, partial, whole };

Saved saved_in(const std::filesystem::path& folder) {
  std::error_code absent;
  if (!is_regular_file(folder / "results.json", absent)) return Saved::nothing;
  // The mark stands near the top.
  const std::string results = read_bytes(folder / "results.json", 1_MiB).value_or("");
  return is_marked_partial(results) ? Saved::partial : Saved::whole;
}

}  // namespace

Delivery::Delivery(const std::filesystem::path& out, std::vector<OutputFile> files) {
  if (!out.empty()) folder_.emplace(out, std::move(files));
}

void Delivery::hand_over(const std::string& answer, bool partial) {
  try {
    save(partial);
  } catch (...) {
    std::fwrite(answer.data(), 1, answer.size(), stdout);
    throw;
  }
  print_answer(answer);
}

void Delivery::save(bool partial) {
  if (!folder_) return;
  while (partial && saved_in(folder_->path()) == Saved::whole) {
    folder_ = folder_->subfolder(kPartialFolder);
    spares_earlier_ = true;
  }
  folder_->save();
  if (saved_in(folder_->path() / kPartialFolder) != Saved::whole) {
    folder_->clear_subfolder(kPartialFolder);
  }
}

void Delivery::tell_of_interruption() const {
  say("interrupted: the results are partial{}{}\n",
      folder_ ? ", and are in " + printable(folder().string()) : "",
      spares_earlier_ ? "; the earlier ones are kept" : "");
}

}  // namespace weft
