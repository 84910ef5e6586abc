// Prints a document as one HTML file that opens offline. Equal documents give equal bytes.
#pragma once

#include <functional>
#include <iosfwd>

#include "io/files.hpp"
#include "report/document.hpp"

namespace weft::report {

/// Charts and code that follow each other stand side by side where there is room.
void write_page(std::ostream& out, const Document& document);

/// report.html, for an output folder. It replaces only a page of the same command.
OutputFile page_file(const std::string& command, std::function<Document()> document);

}  // namespace weft::report
