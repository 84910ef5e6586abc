// Prints a document for a terminal of 100 columns.
#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"

namespace weft::report {

std::string as_text(const Document& document);

/// `lead` and the words, none of which is broken. Each line after the first has `indent` spaces.
std::string wrapped(const std::string& lead, const std::vector<std::string>& words,
                    std::size_t indent);

}  // namespace weft::report
