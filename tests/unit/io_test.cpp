#include <sstream>

#include "io/csv.hpp"
#include "settings/quantity_text.hpp"
#include "support.hpp"

namespace weft {
namespace {

template <class... Cells>
std::string csv_row(const Cells&... cells) {
  std::ostringstream out;
  CsvWriter(out).row(cells...);
  return out.str();
}

TEST(CsvWriter, KeepsTextAsTextAndNumbersAsNumbers) {
  EXPECT_EQ(csv_row("=1+1", "-3", -3, "a,\"b\"", ""), "'=1+1,'-3,-3,\"a,\"\"b\"\"\",\n");
  EXPECT_EQ(csv_row(std::optional<int>(), 0.1, 2.0, true, std::optional(7U)), ",0.1,2,true,7\n");
  EXPECT_EQ(csv_row(CsvWriter::Fixed{0, 2}, CsvWriter::Significant{1234.5678, 6}),
            "0.00,1234.57\n");
}

TEST(SourceFile, NumbersItsLinesAndRefusesAtThem) {
  const SourceFile file{"in", "1\n\n2x\n"};
  std::string seen;
  file.for_each_line(
      [&](std::string_view line, int number) { seen += fmt::format("{}:{} ", number, line); });
  EXPECT_EQ(seen, "1:1 2: 3:2x 4: ");
  EXPECT_EQ(file.where(file.text.find('x')).text(), "in:3");
  EXPECT_EQ(file.text_from(file.text.find('x')), "\n\nx\n");
  const auto parse = [](std::string_view line, int /*number*/) {
    if (!line.empty()) parse_integer(line);
  };
  EXPECT_THAT(refusal_of([&] { file.for_each_line(parse); }), testing::StartsWith("in:3: "));
}

}  // namespace
}  // namespace weft
