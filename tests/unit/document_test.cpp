#include <gtest/gtest.h>

#include <sstream>

#include "report/html/page.hpp"
#include "report/html/script_data.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace weft::report {
namespace {

Document document_of(std::vector<Section> sections) {
  return {"test", "Title", "subtitle", {Tone::good, "All is well"}, std::move(sections)};
}

std::string body_text(std::vector<Block> blocks) {
  Document document = document_of({{"Heading", std::move(blocks)}});
  document.frame = Document::Frame::none;
  return as_text(document);
}

std::string page_of(const Document& document) {
  std::ostringstream page;
  write_page(page, document);
  return page.str();
}

TEST(Document, TheFramePlacesTheVerdictInTheText) {
  Document document = document_of({{"One", {Paragraph{"first"}}}, {"Two", {Line{"second"}}}});
  EXPECT_EQ(as_text(document), "Title: subtitle\n\nfirst\n\nsecond\n\nAll is well.\n");
  document.frame = Document::Frame::verdict_first;
  EXPECT_EQ(as_text(document), "Title: subtitle\n\nAll is well.\n\nfirst\n\nsecond\n");
}

TEST(Document, EachPrinterLeavesOutWhatIsForTheOther) {
  const Document document = document_of({{"Terminal", {text_only(Line{"typed-words"})}},
                                         {"Browser", {page_only(Line{"drawn-words"}), Chart{}}}});
  EXPECT_EQ(as_text(document), "Title: subtitle\n\ntyped-words\n\nAll is well.\n");
  const std::string page = page_of(document);
  EXPECT_NE(page.find("<p>drawn-words</p>"), std::string::npos);
  EXPECT_EQ(page.find("typed-words"), std::string::npos);
  EXPECT_EQ(page.find("<h2>Terminal"), std::string::npos);
}

TEST(Document, LinesEndAtColumn100) {
  const std::string word(47, 'x');
  EXPECT_EQ(body_text({Paragraph{word + ' ' + word + "y z", "  - "}}),
            "  - " + word + ' ' + word + "y\n    z\n");
  const std::string margin(15, ' ');
  EXPECT_EQ(
      body_text({LabelledLines{
          {{"Absent", {}, true}, {"Run on", {"a 1", word, word}, true}, {"Apart", {"b", "c"}}}}}),
      "Run on         a 1, " + word + ",\n" + margin + word + "\nApart          b\n" + margin +
          "c\n");
}

TEST(Document, NumbersAlignToTheRight) {
  const Table table{{"Name", "NIC", "Note", {"Fixed", Column::Align::right, 7}},
                    {{"1", "400", "ok", "-"}, {"long name", "1,600", "fine", "-"}}};
  EXPECT_EQ(body_text({table}),
            "name         NIC  note    fixed\n"
            "1            400  ok          -\n"
            "long name  1,600  fine        -\n");
}

TEST(Document, UsersTextStaysText) {
  const std::string hostile = "</script><i>\033[2J";
  Document document = document_of(
      {{hostile,
        {Paragraph{hostile}, Line{hostile},
         LabelledLines{{{"Label", {hostile}}, {"On", {hostile}, true}}},
         Table{{hostile}, {{hostile}}, hostile}, Chart{.title = hostile, .curves = {{hostile}}}}}});
  document.title = document.verdict.headline = hostile;
  for (const std::string& printed : {as_text(document), page_of(document)}) {
    EXPECT_EQ(printed.find('\033'), std::string::npos);
  }
  EXPECT_EQ(page_of(document).find("</script><i>"), std::string::npos);
}

TEST(Document, TheScriptsNumbersHaveSixDigits) {
  EXPECT_EQ(script_text({1 / 3.0, 123456789.0, 2.4e-4, 0.0, HUGE_VAL, 123456789}),
            "[0.333333,123457000.0,0.00024,0.0,null,123456789]");
}

TEST(Document, ThePartialMarkIsReadFromTheData) {
  const Json whole = {{"name", "a"}, {"runs", {{"partial", true}}}};
  EXPECT_FALSE(is_marked_partial(dump(whole)));
  EXPECT_TRUE(is_marked_partial(dump(marked_partial(whole))));
  EXPECT_TRUE(is_marked_partial(dump_line(marked_partial(whole))));
  EXPECT_TRUE(is_marked_partial(R"({"name": "a", "partial": true, "ru)"));
  EXPECT_FALSE(is_marked_partial(R"({"name": "partial", "completed": true})"));
  EXPECT_FALSE(is_marked_partial("  \"partial\": true"));
}

}  // namespace
}  // namespace weft::report
