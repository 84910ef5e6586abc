// Lets the packet path use AVX2 where the processor has it.
#pragma once

// The packet path is compiled twice: for any processor, and for those with AVX2 and BMI2,
// where a packet is copied in two moves. Both give the same results.
#if defined(__x86_64__)
#define WEFT_WIDE gnu::target("avx2,bmi,bmi2")
#else
#define WEFT_WIDE
#endif

namespace weft {

/// Whether functions marked WEFT_WIDE may run here.
inline bool has_wide_instructions() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

/// `to = from`, in the widest moves that the calling function may use.
template <class Line>
void copy_line(Line& to, const Line& from) {
  using Half [[gnu::vector_size(32), gnu::may_alias]] = long long;
  static_assert(sizeof(Line) == 64);
  static_assert(alignof(Line) == 64);
  reinterpret_cast<Half*>(&to)[0] = reinterpret_cast<const Half*>(&from)[0];
  reinterpret_cast<Half*>(&to)[1] = reinterpret_cast<const Half*>(&from)[1];
}

}  // namespace weft
