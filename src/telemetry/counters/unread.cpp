#include "telemetry/counters/unread.hpp"

#include <algorithm>

#include "core/spelling.hpp"

namespace weft {
namespace {

using Topic = UnreadPart::Topic;

constexpr std::array kOfAnyCounter = {Topic::resends, Topic::bit_errors, Topic::congestion};

/// Whether a number other than 0 stands in it as a word, or after a name.
bool counts_something(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](char letter) { return letter == ':' || letter == '=' || letter == ','; }, ' ');
  return std::ranges::any_of(words_of(spaced), [](const std::string& word) {
    const char* number = word.c_str() + std::min(word.find_first_not_of('.'), word.size());
    return is_digits({number, 1}) && std::strtod(number, nullptr) > 0;
  });
}

/// A driver has many names for one thing, so a strange one matters only if no known one came.
bool covers(const Dump& dump, Topic topic) {
  const Metric metric = topic == Topic::bit_errors   ? Metric::crc_errors
                        : topic == Topic::congestion ? Metric::rx_pause
                                                     : Metric::retransmits;
  return std::ranges::any_of(dump.ports,
                             [&](const PortDump& port) { return port.metrics().contains(metric); });
}

}  // namespace

std::set<Topic> topics_in(std::string_view text) {
  std::string spaced = ' ' + lower_case(text) + ' ';
  std::ranges::replace_if(
      spaced, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  std::set<Topic> topics;
  const auto look_for = [&](Topic topic, std::initializer_list<const char*> terms) {
    for (const char* term : terms) {
      if (spaced.find(term) != std::string::npos) topics.insert(topic);
    }
  };
  look_for(Topic::ranks, {"coll perf", "busbw"});
  look_for(Topic::resends, {"retrans", "seq err", "out of seq", "ack timeout", " nak"});
  look_for(Topic::bit_errors,
           {"crc", "fcs", " ber ", " fec ", "symbol", "uncorr", "physical err", "input err",
            "rx err", "rcverr", "mlxlink", "have errors", " is down", "codeword"});
  look_for(Topic::congestion, {"pause", "pfc", " ecn ", " cnp", "xoff"});
  return topics;
}

std::set<std::string> names_that_matter(std::set<std::string> unknown, const Dump& dump) {
  std::set<Topic> open;
  for (const Topic topic : kOfAnyCounter) {
    if (!unknown.empty() && !covers(dump, topic)) open.insert(topic);
  }
  std::erase_if(unknown, [&open](const std::string& name) {
    return std::ranges::none_of(topics_in(name), [&open](Topic one) { return open.contains(one); });
  });
  return unknown;
}

std::optional<UnreadPart> unread_part(const ToolOutput& output, const std::vector<Dump>& dumps) {
  std::optional<UnreadPart> part;
  const auto add = [&](std::string_view line, int number, const std::set<Topic>& topics) {
    if (!part) part = {output.file.where().at_line(number).text(), in_quotes(trimmed(line))};
    part->topics.insert(topics.begin(), topics.end());
  };
  // A tool that failed leaves out ports of which nothing is known.
  output.file.for_each_line([&](std::string_view line, int number) {
    const auto took = [number](const Dump& dump) { return dump.lines.contains(number); };
    if (std::ranges::none_of(dumps, took) && output.reports_failure(line)) {
      add(line, number, {kOfAnyCounter.begin(), kOfAnyCounter.end()});
    }
  });
  if (dumps.empty()) {
    const std::string_view text = trimmed(output.file.text);
    add(output.command.empty() ? text.substr(0, text.find('\n')) : output.command,
        output.file.line_number(0), topics_in(output.command + ' ' + output.file.text));
    return part;
  }
  std::map<std::pair<const Dump*, Topic>, bool> covered;
  std::set<Topic> of_heading;  // a table says in its heading what its rows count
  output.file.for_each_line([&](std::string_view line, int number) {
    const auto took = [number](const Dump& dump) { return dump.lines.contains(number); };
    if (std::ranges::any_of(dumps, took) || trimmed(line).empty()) return of_heading.clear();
    std::set<Topic> topics = topics_in(line);
    for (const Dump& dump : dumps) {
      if (dump.broken_rows.contains(number)) {
        return add(line, number, {Topic::bit_errors, Topic::congestion});
      }
      if (!dump.other_counters.contains(number)) continue;
      of_heading.clear();
      std::erase_if(topics, [&](Topic topic) {
        const auto [known, is_new] = covered.try_emplace({&dump, topic});
        if (is_new) known->second = covers(dump, topic);
        return known->second;
      });
    }
    if (!counts_something(line)) {
      if (line.find(':') == std::string_view::npos) of_heading.merge(topics);
      return;
    }
    topics.insert(of_heading.begin(), of_heading.end());
    if (!topics.empty()) add(line, number, topics);
  });
  return part;
}

}  // namespace weft
