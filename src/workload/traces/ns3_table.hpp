// The shape that the flow and topology files of HPCC's ns-3 share, and the reader of the first.
#pragma once

#include "io/words.hpp"

namespace weft {

/// A header of counts, and then that many rows. It starts at the header, past any title.
class Ns3Table : public Words {
 public:
  explicit Ns3Table(const SourceFile& file) : Words(file) { skip_title(); }

  /// How many numbers stand on the header's line.
  std::size_t header_size() &&;
  void expect_row(const Where& header, const char* what, std::int64_t declared,
                  std::int64_t found) const;
  /// A row that is short or long would shift every later one, and ns-3 would not notice.
  void end_row(const Where& start, const char* columns) const;
  /// ns-3 reads as many rows as the header declares, whatever follows.
  void note_surplus(const char* what, std::size_t declared, std::vector<std::string>& ignored);
};

}  // namespace weft
