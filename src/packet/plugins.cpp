// Loads a plug-in, and adds its algorithms to the catalog.
#include "scenario/plugins.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "wire/plugin.hpp"

namespace weft {
namespace {

/// Built-in routers are trusted with the switch's memory. A plug-in's choice is checked.
class CheckedRouter final : public Router {
 public:
  CheckedRouter(std::unique_ptr<Router> router, Value choice)
      : router_(std::move(router)), choice_(std::move(choice)) {}

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) override {
    const PortId port = router_->choose(packet, hops, view);
    if (std::ranges::find(hops.ports, port) != hops.ports.end()) return port;
    refuse(choice_.where(),
           "routing {} chose port {}, which is not a next hop; return one of hops.ports",
           in_quotes(choice_.kind()), port);
  }
  void on_routes_changed() override { router_->on_routes_changed(); }
  void on_start(SwitchView& view) override { router_->on_start(view); }
  void on_timer(SwitchView& view) override { router_->on_timer(view); }
  void on_note(PortId port, Note note, SwitchView& view) override {
    router_->on_note(port, note, view);
  }

 private:
  std::unique_ptr<Router> router_;
  Value choice_;
};

template <class Product, class Adapt>
void adopt(const Registry<Product>& added, Registry<Product>& registry, const Value& path,
           Adapt adapt) {
  for (const Kind& kind : added.kinds()) {
    if (std::ranges::any_of(registry.kinds(), [&kind](const Kind& known) {
          return same_name(known.name, kind.name);
        })) {
      refuse(path.where(), "{} adds {}, but that name is taken; rename it", printable(path.text()),
             in_quotes(kind.name));
    }
    registry.add(kind, [added, adapt](const Value& keys) { return adapt(added.make(keys), keys); });
  }
}

}  // namespace

void load_plugin(const Value& path, Catalog& catalog) {
  void* library = dlopen(path.text().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    refuse(path.where(),
           "cannot load the plug-in: {}; build it with -shared -fPIC, and check the path",
           printable(dlerror()));
  }
  const auto layout = reinterpret_cast<int (*)()>(dlsym(library, "weft_plugin_layout"));
  const auto add = reinterpret_cast<void (*)(Catalog&)>(dlsym(library, "weft_plugin_register"));
  const std::string name = printable(path.text());
  if (layout == nullptr || add == nullptr) {
    refuse(path.where(), "{} is not a plug-in; give it a WEFT_PLUGIN(catalog) function", name);
  }
  if (layout() != kPluginLayout) {
    refuse(path.where(), "{} was built for another version of weft; build it again", name);
  }

  Catalog added;
  add(added);
  const auto as_is = [](auto product, const Value&) { return product; };
  adopt(added.buffers, catalog.buffers, path, as_is);
  adopt(added.controls, catalog.controls, path, as_is);
  adopt(added.transports, catalog.transports, path, as_is);
  adopt(added.routing, catalog.routing, path, [](Routing routing, const Value& keys) {
    routing.make = [make = routing.make, keys](Seed seed) {
      return std::make_unique<CheckedRouter>(make(seed), keys);
    };
    return routing;
  });
}

}  // namespace weft
