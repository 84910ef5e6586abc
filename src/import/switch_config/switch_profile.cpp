#include "import/switch_config/switch_profile.hpp"

#include <algorithm>

#include "core/tally.hpp"
#include "io/document.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

bool SwitchProfile::has_pfc() const { return std::ranges::any_of(classes, &Class::lossless); }

Bytes bytes_of(const Value& value, std::string_view what) {
  const Bytes size = read_as(value, what, parse_bytes);
  if (size < 0_B || size > 100_GB) {
    refuse(value.where(), "{} is out of range; it must be 0 to 100GB", what);
  }
  return size;
}

SwitchProfile::Marking read_marking(const Value& min, const Value& max, const Value& percent,
                                    SwitchProfile::Marking marking) {
  if (min.given()) marking.min = bytes_of(min, "ECN's least threshold");
  if (max.given()) marking.max = bytes_of(max, "ECN's greatest threshold");
  if (percent.given()) {
    marking.probability =
        static_cast<double>(integer_in(percent, "ECN's probability", 0, 100)) / 100;
  }
  if (marking.min > marking.max) {
    refuse((min.given() ? min : max).where(),
           "ECN starts at {}, above its end at {}; lower the one or raise the other",
           to_text(marking.min), to_text(marking.max));
  }
  return marking;
}

std::string usual_setting(const std::vector<std::string>& values, const std::string& what,
                          const SwitchProfile& profile, Draft& draft) {
  if (values.empty()) return "";
  std::string usual = commonest(values);
  if (const auto count = std::ranges::count(values, usual); count < std::ssize(values)) {
    draft.note("{}: ports differ in {}. All get {}, as {} of {} have.", profile.label, what,
               usual.empty() ? "none" : usual, count, values.size());
  }
  return usual;
}

void review(const SwitchProfile& profile, Draft& draft) {
  const SwitchProfile::Class& roce = profile.roce();
  const std::string& label = profile.label;
  if (profile.roce_priority != kRocePriority) {
    draft.warn(
        "{} carries RoCE at priority {}, where weft's jobs default to 3; give them priority: {}",
        label, profile.roce_priority, profile.roce_priority);
  }
  if (!roce.lossless) {
    draft.warn(
        "{} has no PFC for priority {}, so it is lossy: a full queue drops, and go-back-n resends "
        "all that followed",
        label, profile.roce_priority);
  }
  if (!roce.ecn || roce.ecn->probability == 0) {
    draft.warn(
        "{} marks {} ECN at priority {}, so DCQCN {}", label, roce.ecn ? "little" : "no",
        profile.roce_priority,
        roce.ecn ? "hears of a queue only past its greatest threshold" : "never slows a sender");
  }
  for (std::size_t priority = 0; priority < profile.classes.size(); ++priority) {
    if (profile.classes.at(priority).lossless && profile.classes.at(priority).headroom == 0_B) {
      draft.warn(
          "{}: priority {} is lossless but has no headroom, so it drops what arrives after a pause",
          label, priority);
    }
  }
  if (!roce.lossless || !roce.ecn || (!profile.xoff && !profile.pool)) return;
  const double alpha = roce.alpha.value_or(1);
  const Bytes pause = profile.xoff ? *profile.xoff : profile.pool->scaled(alpha / (1 + alpha));
  if (pause < roce.ecn->min) {
    draft.warn("{} pauses a port at {}, before ECN starts to mark at {}, so pauses will spread",
               label, rounded(pause), rounded(roce.ecn->min));
  }
}

}  // namespace weft
