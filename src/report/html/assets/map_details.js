// What the map says about the cell or line under the pointer.

/** Names come from users, so they only ever become text nodes. */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const tableRow = (cells) => element('tr', ...cells.map((cell) => element('td', cell)));

function detailsOf(map, target) {
  const {spec, frame} = map;
  const names = target.ends?.map((box) => box.name);
  const title = names ? names.join(' ↔ ') : spec.cells[target.items[0]];
  const several = !names || target.links > 1;
  const worstPort = (layer) => {
    const item = target.items.find((one) => layer.value(one, 0) === layer.worst(target.items, 0));
    const [device, peer] = layer.worstPort(item) ?? [];
    return frame === 0 && several && peer >= 0 ?
        `at ${spec.devices[device]}'s port to ${spec.devices[peer]}` : '';
  };
  const rows = map.layers.map((layer) => [
    layer.name,
    ...target.items.map((item) => layer.text(layer.value(item, frame))),
    worstPort(layer),
  ]);
  if (names) rows.unshift(['Port of', ...names.map((name) => shortened(name, 24))]);

  const notes = [];
  if (target.links > 1) notes.push(`The worst of ${numberText(target.links)} links`);
  const state = map.state.worst(target.items, frame);
  if (state > 0) notes.push(`${several ? 'A link' : 'It'} ${LINK_STATES[state].text}`);
  spec.findings.forEach(({title: finding, items}, index) => {
    if (items.includes(target.items[0])) notes.push(`Finding ${index + 1}: ${finding}`);
  });
  return [
    element('strong', title),
    ...notes.map((note) => element('div', note)),
    element('table', ...rows.map(tableRow)),
  ];
}
