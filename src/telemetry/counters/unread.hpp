// Names what no reader took from a text, and the questions that it may bear on.
#pragma once

#include "telemetry/counters/collected.hpp"
#include "telemetry/counters/dump.hpp"

namespace weft {

/// By the words that tools use for each.
std::set<UnreadPart::Topic> topics_in(std::string_view text);

/// `dumps` is all that was read of the output. Without any it is unread as a whole, and otherwise
/// only where a line that no reader took speaks of trouble.
std::optional<UnreadPart> unread_part(const ToolOutput& output, const std::vector<Dump>& dumps);

/// Of counters that weft does not know, those on a topic for which the dump has no other.
std::set<std::string> names_that_matter(std::set<std::string> unknown, const Dump& dump);

}  // namespace weft
