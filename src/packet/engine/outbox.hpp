// Messages on their way to another partition, whose nodes it numbers as that partition does.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "packet/engine/calendar.hpp"
#include "packet/engine/store.hpp"

namespace weft {

template <class Message, class Extension>
struct alignas(64) Outbox {
  /// A chunk of a guest's inbox.
  struct Parcel {
    std::uint32_t node;
    Window window;
    std::span<Message> messages;
  };

  /// Copies, for another process or a far window.
  std::vector<Message> messages;
  std::vector<std::uint32_t> nodes;  ///< each copy's receiver
  std::vector<Parcel> parcels;
  std::vector<Extension> extensions;
  /// An empty chunk comes back for each parcel, or one-way traffic would take ever more memory.
  std::vector<Message*> spares;

  /// Moves the message's extension here. Its handle then counts within `extensions`.
  void pack(Message& message, Store<Extension>& store) {
    if (message.extension == 0) return;
    extensions.push_back(std::move(store[message.extension]));
    store.release(message.extension);
    message.extension = static_cast<std::uint32_t>(extensions.size());
  }
  void unpack(Message& message, Store<Extension>& store) {
    if (message.extension == 0) return;
    Extension& packed = extensions[message.extension - 1];
    message.extension = store.acquire();
    store[message.extension] = std::move(packed);
  }

  void clear_sent() {
    messages.clear();
    nodes.clear();
    parcels.clear();
    extensions.clear();
  }

  /// Calls `visit(node, message)`.
  template <class Visit>
  void for_each_message(Visit visit) const {
    for (std::size_t i = 0; i < nodes.size(); ++i) visit(nodes[i], messages[i]);
    for (const Parcel& parcel : parcels) {
      for (const Message& message : parcel.messages) visit(parcel.node, message);
    }
  }
};

}  // namespace weft
