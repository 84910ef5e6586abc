#include "diagnosis/denials.hpp"

#include "diagnosis/wording.hpp"

namespace weft {

void withhold_denials(std::vector<Answer>& answers, const std::vector<UnreadPart>& unread) {
  using enum UnreadPart::Topic;
  for (const auto& [topic, question] : {std::pair(ranks, 0U), std::pair(resends, 1U),
                                        std::pair(bit_errors, 2U), std::pair(congestion, 4U)}) {
    std::vector<std::string> places;
    for (const UnreadPart& part : unread) {
      if (part.topics.contains(topic)) places.push_back(part.place);
    }
    Answer& answer = answers.at(question);
    if (places.empty() || answer.kind != Answer::Kind::nothing_seen) continue;
    answer.kind = Answer::Kind::no_data;
    answer.text = fmt::format(
        "Cannot tell: nothing shows in what weft read, but it could not read {}, which may bear on "
        "this.",
        listing(places));
  }
}

}  // namespace weft
