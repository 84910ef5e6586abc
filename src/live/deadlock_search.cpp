#include "live/deadlock_search.hpp"

#include "simulation/deadlock.hpp"

namespace weft {
namespace {

/// Keeps what is offered in the first exchange, and answers it with what others offered earlier.
class Letterbox final : public Processes {
 public:
  explicit Letterbox(std::vector<std::string> letters = {}) : letters_(std::move(letters)) {}

  unsigned count() const override { return 1; }
  unsigned rank() const override { return 0; }
  std::vector<std::string> exchange(std::vector<std::string> mail) override {
    if (std::exchange(has_answered_, true)) return mail;
    offered = mail.front();
    return letters_;
  }

  std::string offered;

 private:
  std::vector<std::string> letters_;
  bool has_answered_ = false;
};

}  // namespace

std::string describe_blocked_queues(const Scenario& scenario, const Fabric& fabric) {
  Letterbox letterbox;
  find_deadlock(
      scenario, fabric, [](const InFlightVisitor&) {}, &letterbox);
  return letterbox.offered;
}

std::string find_deadlock_in(const Scenario& scenario, const Fabric& no_nodes,
                             const std::map<NodeId, Report>& reports) {
  std::vector<std::string> letters;
  letters.reserve(reports.size());
  for (const auto& [node, report] : reports) letters.push_back(report.blocked_queues);
  Letterbox letterbox(std::move(letters));
  const auto for_each_in_flight = [&reports](const InFlightVisitor& visit) {
    for (const auto& [node, report] : reports) {
      for (const Packet& packet : report.on_links) visit(node, packet);
    }
  };
  return find_deadlock(scenario, no_nodes, for_each_in_flight, &letterbox);
}

}  // namespace weft
