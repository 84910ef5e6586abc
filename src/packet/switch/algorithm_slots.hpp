// The algorithms of one switch, by the number under which neighbours address them, with their
// timers.
#pragma once

#include <memory>
#include <vector>

#include "wire/congestion_control.hpp"

namespace weft {

/// A slot is the same algorithm in two switches only if their tags agree.
class AlgorithmSlots {
 public:
  static constexpr std::uint8_t kRouter = 0;
  static constexpr std::uint8_t kBuffer = 1;
  static constexpr std::uint8_t kWatchdog = 2;
  static constexpr std::uint8_t kFirstHook = 3;

  /// `algorithm` may be null, where a switch leaves it out.
  void add(SwitchAlgorithm* algorithm, std::uint32_t tag) { slots_.push_back({algorithm, tag}); }

  /// Says on whose behalf the view's `tell` and `set_timer` act.
  void enter(std::uint8_t slot) { current_ = slot; }
  std::uint8_t current() const { return current_; }
  std::uint32_t current_tag() const { return slots_[current_].tag; }

  Time next_timer() const { return next_timer_; }
  void set_timer(Time at) {
    slots_[current_].timer = at;
    next_timer_ = std::ranges::min_element(slots_, {}, &Slot::timer)->timer;
  }

  void start(SwitchView& view) {
    for (current_ = 0; current_ < slots_.size(); ++current_) {
      if (slots_[current_].algorithm != nullptr) slots_[current_].algorithm->on_start(view);
    }
  }
  void fire_timer(SwitchView& view) {
    enter(static_cast<std::uint8_t>(std::ranges::min_element(slots_, {}, &Slot::timer) -
                                    slots_.begin()));
    set_timer(kNever);
    slots_[current_].algorithm->on_timer(view);
  }
  void deliver(const Packet& note, SwitchView& view) {
    enter(note.hook);
    const Slot& slot = slots_[current_];
    if (slot.algorithm != nullptr && slot.tag == note.stream) {
      slot.algorithm->on_note(note.port, {note.psn, note.signal}, view);
    }
  }

 private:
  struct Slot {
    SwitchAlgorithm* algorithm = nullptr;
    std::uint32_t tag = 0;
    Time timer = kNever;
  };

  Time next_timer_ = kNever;
  std::uint8_t current_ = 0;
  std::vector<Slot> slots_;
};

}  // namespace weft
