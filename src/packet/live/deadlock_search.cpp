#include "packet/live/deadlock_search.hpp"

#include "packet/deadlock.hpp"

namespace weft {
namespace {

/// Keeps what is offered in the first exchange, and answers it with what others offered earlier.
class RecordedExchange final : public Processes {
 public:
  explicit RecordedExchange(std::vector<std::string> offers = {}) : offers_(std::move(offers)) {}

  unsigned count() const override { return 1; }
  unsigned rank() const override { return 0; }
  std::vector<std::string> exchange(std::vector<std::string> mail) override {
    if (std::exchange(has_answered_, true)) return mail;
    offered = mail.front();
    return offers_;
  }

  std::string offered;

 private:
  std::vector<std::string> offers_;
  bool has_answered_ = false;
};

}  // namespace

std::string describe_blocked_queues(const Scenario& scenario, const Fabric& fabric) {
  RecordedExchange exchange;
  find_deadlock(
      scenario, fabric, [](const InFlightVisitor&) {}, &exchange);
  return exchange.offered;
}

Stop find_deadlock_in(const Scenario& scenario, const Fabric& no_nodes,
                      const std::map<NodeId, Report>& reports) {
  std::vector<std::string> offers;
  offers.reserve(reports.size());
  for (const auto& [node, report] : reports) offers.push_back(report.blocked_queues);
  RecordedExchange exchange(std::move(offers));
  const auto for_each_in_flight = [&reports](const InFlightVisitor& visit) {
    for (const auto& [node, report] : reports) {
      for (const Packet& packet : report.on_links) visit(node, packet);
    }
  };
  return find_deadlock(scenario, no_nodes, for_each_in_flight, &exchange);
}

}  // namespace weft
