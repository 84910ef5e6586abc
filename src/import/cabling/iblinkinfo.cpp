// Reads the cabling of an InfiniBand fabric from what `iblinkinfo` prints, with or without --line.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/ib_dump.hpp"
#include "import/cabling/readers.hpp"
#include "telemetry/infiniband_names.hpp"
#include "telemetry/infiniband_rates.hpp"

namespace weft {
namespace {

/// `0x2c9 "name" 12 3[  ]`, of which only the LID and the port are always there.
struct LinkEnd {
  std::string guid;
  std::string description;
  std::string lid;
  std::string port;
};

LinkEnd link_end(std::string text) {
  LinkEnd end;
  const std::size_t open = text.find('"');
  if (const std::size_t close = text.rfind('"'); open != close) {
    end.description = trimmed(text.substr(open + 1, close - open - 1));
    text.replace(open, close + 1 - open, " ");
  }
  const std::vector<std::string> words = words_of(text.substr(0, text.find('[')));
  if (words.size() < 2 || text.find(']') == std::string::npos || !is_digits(words.back()) ||
      !is_digits(words[words.size() - 2]) ||
      (open != std::string::npos && text.find('"') == open)) {
    throw BadText("this link lacks a LID, a port or a name; is the line wrapped or cut short?");
  }
  if (words[0].starts_with("0x")) end.guid = words[0];
  end.lid = words[words.size() - 2];
  end.port = words.back();
  return end;
}

/// "4X 53.125 Gbps" gives each lane's signalling rate.
std::optional<Rate> signalled_rate(const std::string& state) {
  const std::vector<std::string> words = words_of(state);
  if (words.size() < 2) return std::nullopt;
  const long lanes = std::strtol(words[0].c_str(), nullptr, 10);
  const double gbps = std::strtod(words[1].c_str(), nullptr);
  const char* ten = state.find("FDR10") == std::string::npos ? "qdr" : "fdr10";
  for (const auto& [signalling, speed] :
       {std::pair(2.5, "sdr"), std::pair(5., "ddr"), std::pair(10., ten), std::pair(14.06, "fdr"),
        std::pair(25.78, "edr"), std::pair(53.125, "hdr"), std::pair(106.25, "ndr"),
        std::pair(212.5, "xdr")}) {
    if (lanes > 0 && lanes <= 12 && std::abs(gbps / signalling - 1) < 0.04) {
      return *infiniband_lane_rate(speed) * lanes;
    }
  }
  return std::nullopt;
}

class LinkInfoReader {
 public:
  LinkInfoReader(const SourceFile& file, Draft& draft) {
    const Where source = file.where();
    file.for_each_line([&](std::string_view line, int number) {
      read_line(trimmed(line), source.at_line(number));
    });
    if (links_.empty()) {
      refuse(file.where(0), "no link here is up and has a LID; is the dump whole?");
    }
    if (down_ > 0) draft.note("Left out: {} without a link.", count_of(down_, "port"));
    if (!unaddressed_.empty()) {
      draft.warn("left out, as the subnet manager has given them no LID: the links at {}",
                 some_of(unaddressed_));
    }
    if (!degraded_.empty()) draft.warn("these links could be faster: {}", some_of(degraded_));
  }

  IbDump dump() && {
    for (const SeenLink& link : links_) {
      dump_.cables.push_back({id_of(link.near), link.near.port, id_of(link.far), link.far.port,
                              link.where, link.rate});
    }
    // Where no heading tells, a switch is what has one LID for several ports, or a port past 2.
    std::map<std::string, std::set<std::string>> ports;
    for (const SeenLink& link : links_) {
      for (const LinkEnd* end : {&link.near, &link.far}) {
        ports[end->lid].insert(end->port);
        const bool forwards = ports[end->lid].size() > 1 ||
                              (end->port != "1" && end->port != "2") ||
                              end->description.starts_with("MF0;") ||
                              (end == &link.far && link.is_from_adapter && !has_record(link.far));
        if (forwards && !headed_.contains(id_of(*end))) dump_.nodes[id_of(*end)].is_switch = true;
      }
    }
    return std::move(dump_);
  }

 private:
  struct SeenLink {
    LinkEnd near;
    LinkEnd far;
    Where where;
    std::optional<Rate> rate;
    bool is_from_adapter;
  };

  bool has_record(const LinkEnd& end) { return dump_.nodes[id_of(end)].has_record; }

  const std::string& id_of(const LinkEnd& end) {
    const auto [entry, is_new] = ids_.try_emplace(end.lid, "lid" + end.lid);
    if (is_new) dump_.nodes[entry->second] = {end.description};
    dump_.aliases[entry->second].insert("lid" + end.lid);
    if (!end.guid.empty()) dump_.aliases[entry->second].insert(guid_name(end.guid));
    return entry->second;
  }

  void read_line(std::string_view line, const Where& where) {
    const std::size_t open = line.find("==(");
    if (open == std::string_view::npos) return read_heading(line);
    const std::size_t close = line.find(")==>", open);
    if (close == std::string_view::npos) throw BadText("this link has no far end; is it wrapped?");
    const std::string state(line.substr(open + 3, close - open - 3));
    if (state.find("LinkUp") == std::string::npos) {
      ++down_;
      return;
    }
    LinkEnd near = link_end(std::string(line.substr(0, open)));
    const LinkEnd far = link_end(std::string(line.substr(close + 4)));
    if (std::ranges::any_of(std::array{"0", "65535"}, [&](const char* none) {
          return near.lid == none || far.lid == none;
        })) {
      return unaddressed_.push_back(where.text());
    }
    const bool is_headed = heading_ && near.description.empty();
    if (is_headed && near.guid.empty()) near.guid = heading_guid_;
    if (!is_headed || owner_.empty()) {
      owner_ = near.guid.empty() ? "lid" + near.lid : guid_name(near.guid);
    }
    if (ids_.try_emplace(near.lid, owner_).second) {
      dump_.nodes[owner_] = is_headed ? *heading_ : IbNode{near.description, false, true};
      if (is_headed) headed_.insert(owner_);
    }
    if (const std::size_t hint = line.rfind("Could be"); hint != std::string_view::npos) {
      degraded_.push_back(fmt::format("{} to {} ({})", where.text(), far.description,
                                      trimmed(line.substr(hint, line.find(')', hint) - hint))));
    }
    links_.push_back({near, far, where, signalled_rate(state), is_headed && !heading_->is_switch});
  }

  /// "Switch: 0x00aa01 leaf1:" or "CA: gpu01 HCA-1:".
  void read_heading(std::string_view line) {
    std::vector<std::string> words = words_of(line.substr(0, line.rfind(':')));
    if (words.empty() || !line.ends_with(':')) return;
    const bool is_switch = words[0] == "Switch:" || words[0] == "Switch";
    if (!is_switch && words[0] != "CA:") return;
    heading_guid_ = words.size() > 1 && words[1].starts_with("0x") ? words[1] : "";
    words.erase(words.begin(), words.begin() + (heading_guid_.empty() ? 1 : 2));
    heading_ = {fmt::to_string(fmt::join(words, " ")), is_switch, true};
    owner_.clear();
  }

  IbDump dump_;
  std::vector<SeenLink> links_;
  std::map<std::string, std::string> ids_;  // by LID
  std::set<std::string> headed_;
  std::optional<IbNode> heading_;
  std::string heading_guid_;
  std::string owner_;
  std::size_t down_ = 0;
  std::vector<std::string> unaddressed_;
  std::vector<std::string> degraded_;
};

}  // namespace

bool is_iblinkinfo(const SourceFile& file) { return file.contains("==(") && file.contains(")==>"); }

void read_iblinkinfo(const SourceFile& file, CablePlan& plan, Draft& draft) {
  add_ib_dump(LinkInfoReader(file, draft).dump(), plan, draft);
}

}  // namespace weft
