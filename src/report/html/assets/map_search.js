// Finds a device or a link on the map by name, and turns the names in the text into links to it.

const MOST_SUGGESTIONS = 12;

class MapIndex {
  constructor(spec) {
    this.spec = spec;
    this.firstCell = new Map(spec.devices.map((name, i) => [name, spec.deviceCells[i]])
                                 .filter(([, cell]) => cell >= 0));
    this.spelled = new Map([...this.firstCell.keys()].map((name) => [name.toLowerCase(), name]));
  }

  nameOf(word) {
    return this.firstCell.has(word) ? word : this.spelled.get(word.toLowerCase());
  }

  /** One device, or a link's two, in "leaf1", "leaf1 spine3" or "link [leaf1, spine3]". */
  namesIn(query) {
    const whole = this.nameOf(query.trim());
    if (whole) return [whole];
    const words = query.split(/->|[\s,[\]→↔]+/);
    return [...new Set(words.map((word) => this.nameOf(word)).filter(Boolean))].slice(0, 2);
  }

  /** Completes the query's last word. */
  suggestions(query) {
    const [, before, word] = query.match(/^(.*?)(\S*)$/s);
    const found = [];
    for (const [lower, name] of this.spelled) {
      if (!word || found.length === MOST_SUGGESTIONS) break;
      if (lower.includes(word.toLowerCase())) found.push(before + name);
    }
    return found;
  }

  /** The names with their cells, and for a link the line that holds it. */
  locate(names, geometry) {
    // A host has a cell in each plane, which on a large fabric it shares with its leaf's others.
    const cellsOf = (name, other) => {
      const first = this.firstCell.get(name);
      const titles = this.spec.cells[first] === name ? [name] : [`hosts of ${other}`];
      const more = geometry.cells.filter((_, i) => titles.includes(this.spec.cells[i]));
      return [geometry.cells[first], ...more];
    };
    const [near, far = []] = names.map((name, i) => cellsOf(name, names[1 - i]));
    for (const a of near) {
      for (const b of far) {
        const line = geometry.lines.find(
            ({ends}) => a.box !== b.box && ends.includes(a.box) && ends.includes(b.box));
        if (line) return {names, cells: [a, b], line};
      }
    }
    return {names, cells: [near[0], ...far.slice(0, 1)]};
  }
}

/** Only names with a digit count, since a switch called "a" or "core" is also a word. */
function linkNames(root, map) {
  const name = String.raw`[\w.:-]*\d(?:[\w.:-]*\w)?`;
  const place =
      new RegExp(String.raw`(between |\[)?(${name})(?:( → | -> | and |, )(${name}))?`, 'g');
  const known = (word) => map.index.firstCell.has(word);
  const link = (text, ...names) => Object.assign(element('a', text), {
    href: '#',
    className: 'place',
    title: 'Show on the map',
    onclick: (event) => {
      event.preventDefault();
      map.goTo(names);
    },
  });
  const single = (word) => known(word) ? link(word, word) : word;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes.filter((one) => !one.parentElement.closest('figure, a, noscript'))) {
    const parts = [];
    let done = 0;
    for (const {0: all, 1: lead = '', 2: a, 3: joint, 4: b, index} of node.data.matchAll(place)) {
      parts.push(node.data.slice(done, index) + lead);
      const isLink = joint && known(a) && known(b) && (lead || !/and|,/.test(joint));
      if (isLink) parts.push(link(a + joint + b, a, b));
      if (!isLink) parts.push(single(a), ...(joint ? [joint, single(b)] : []));
      done = index + all.length;
    }
    if (!parts.some((part) => part instanceof Node)) continue;
    node.replaceWith(...parts, node.data.slice(done));
  }
}
