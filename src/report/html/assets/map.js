// The map's controls: the layer, the time, the search and the pointer.

class FabricMap {
  constructor(figure, spec, skips) {
    Object.assign(this, {figure, spec, skips, index: new MapIndex(spec), sought: []});
    this.part = (selector) => figure.querySelector(selector);
    this.layers = spec.layers.map((layer) => new MapLayer(layer, spec.frames.length));
    this.state = new MapLayer(spec.state, spec.frames.length);
    this.layer = this.tellingLayer();
    this.frame = 0;  // the whole run

    this.addLayerButtons();
    this.addClock();
    this.addSearch();
    this.addKey();
    this.part('canvas').onpointermove = ({offsetX, offsetY}) => this.point(offsetX, offsetY);
    this.part('canvas').onpointerleave = () => this.point(NaN, NaN);
    this.resize();
    window.addEventListener('resize', () => this.resize());
  }

  /** Of those that suit the first finding, the one that shows it in the most frames. */
  tellingLayer() {
    const {layers = [], items = []} = this.spec.findings[0] ?? {};
    const framesOf = (layer) => items.length === 0 ? Number(layer.most > 0) :
        this.spec.frames.filter((_, frame) => layer.worst(items, frame) > 0).length;
    const named = layers.flatMap((name) => this.layers.filter((layer) => layer.name === name));
    // A later one has to be far better.
    const better = (best, layer) =>
        framesOf(layer) > 2 * (best ? framesOf(best) : 0) ? layer : best;
    return named.reduce(better, null) ?? this.layers[0];
  }

  addLayerButtons() {
    for (const layer of this.layers) {
      layer.button = element('button', layer.name);
      layer.button.onclick = () => this.show({layer});
      this.part('.layers').append(layer.button);
    }
  }

  addClock() {
    const last = this.spec.frames.length - 1;
    const slider = this.part('.track input');
    this.part('.clock').hidden = last === 0;
    slider.max = last;
    slider.oninput = slider.onclick = () => this.stopAt(Number(slider.value));
    this.part('.whole').onclick = () => this.stopAt(0);
    this.part('.play').onclick = () => {
      if (this.timer) return this.stopAt(this.frame);
      const step = () => this.frame < last ? this.show({frame: this.frame + 1}) : this.stopAt(last);
      this.timer = setInterval(step, Math.min(400, 8000 / last));
      this.show({frame: this.frame % last + 1});
    };
    this.part('.events').hidden = last === 0 || this.spec.marks.length === 0;
    for (let frame = 1; frame <= last; frame++) {
      const title = this.marksIn(frame, false).join('\n');
      if (!title) continue;
      const mark = Object.assign(element('span', '▼'), {className: 'mark', title});
      mark.style.left = `calc(8px + (100% - 16px) * ${(frame - 1) / (last - 1)})`;
      mark.onclick = () => this.stopAt(frame);
      this.part('.track').append(mark);
    }
  }

  /** The labels of the marks that begin in a frame and, if `lasting`, of the earlier ones too. */
  marksIn(frame, lasting) {
    const [start, end] = this.spec.frames[frame];
    const from = frame > 1 ? start : -Infinity;
    const goesOn = ({until}) => lasting && (until === null || until > from);
    return this.spec.marks.filter((mark) => mark.at < end && (mark.at >= from || goesOn(mark)))
        .map(({label, at}) => lasting ? `${this.timeText(at)}: ${label}` : label);
  }

  timeText(time) {
    return quantityText(unskipped(time, this.skips), 'us');
  }

  title() {
    return `${this.layer.name}, ${this.part('output').textContent}`;
  }

  addSearch() {
    const field = this.part('.search');
    field.oninput = () => {
      const option = (value) => Object.assign(element('option'), {value});
      this.part('datalist').replaceChildren(...this.index.suggestions(field.value).map(option));
      this.seek(this.index.namesIn(field.value));
    };
  }

  seek(sought) {
    const found = sought.length > 0 ? this.index.locate(sought, this.geometry) : null;
    let status = !found && this.part('.search').value.trim() ? 'No device has that name' : '';
    if (sought.length > 1 && !found.line) status = 'The map has no link between these two';
    this.part('.status').textContent = status;
    this.show({sought, found, hovered: null});
  }

  goTo(names) {
    this.part('.search').value = names.join(' ');
    this.seek(names);
    this.figure.scrollIntoView({block: 'center'});
  }

  addKey() {
    const key = this.part('figcaption small');
    for (const [state, {key: text}] of Object.entries(LINK_STATES)) {
      if (this.state.values.includes(Number(state))) key.append(` ${text}`);
    }
    if (this.spec.findings.some(({items}) => items.length)) key.append(' Numbers are findings.');
  }

  stopAt(frame) {
    clearInterval(this.timer);
    this.show({frame, timer: null});
  }

  resize() {
    const canvas = this.part('canvas');
    const width = canvas.clientWidth;
    this.geometry = new MapGeometry(this.spec, width);
    canvas.width = width * devicePixelRatio;
    canvas.height = this.geometry.height * devicePixelRatio;
    this.seek(this.sought);
  }

  point(x, y) {
    const heat = (line) => this.layer.worst(line.items, this.frame);
    const hovered = this.geometry.cellAt(x, y) ??
        this.geometry.linesNear(x, y).sort((a, b) => heat(b) - heat(a))[0];
    if (hovered !== this.hovered) this.show({hovered});
    if (hovered) this.placeTip(x, y);
  }

  placeTip(x, y) {
    const tip = this.part('.tip');
    const fits = x + 16 + tip.offsetWidth < this.part('canvas').clientWidth;
    tip.style.left = `${fits ? x + 16 : Math.max(0, x - 16 - tip.offsetWidth)}px`;
    tip.style.top = `${y + 16}px`;
  }

  show(changes) {
    Object.assign(this, changes);
    const {layer, state, frame, hovered, found} = this;
    const end = unskipped(this.spec.frames[frame][1], this.skips);
    const findings =
        this.spec.findings.map(({items, since}) => ({items: since <= end ? items : []}));
    const pen = this.part('canvas').getContext('2d');
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.part('canvas').clientWidth + 1, this.geometry.height);
    new MapPainter(pen, this.geometry, {layer, state, frame, hovered, found, findings}).paint();
    this.showControls();
    const detailed = hovered ?? found?.line ?? found?.cells[0];
    this.part('.tip').hidden = !detailed;
    if (detailed) this.part('.tip').replaceChildren(...detailsOf(this, detailed));
    if (detailed && !hovered) this.placeTipBeside(found.cells);
  }

  /** On the side that has more room, so that it hides neither end of a link. */
  placeTipBeside(cells) {
    const tip = this.part('.tip');
    const width = this.part('canvas').clientWidth;
    const left = Math.min(...cells.map(({x}) => x)) - 40;
    const right = Math.max(...cells.map((cell) => cell.x + cell.width)) + 40;
    const x = width - right > left ? right : left - tip.offsetWidth;
    tip.style.left = `${Math.max(0, Math.min(x, width - tip.offsetWidth))}px`;
    tip.style.top = `${Math.min(...cells.map(({y}) => y))}px`;
  }

  showControls() {
    const {layer, frame} = this;
    for (const one of this.layers) one.button.setAttribute('aria-pressed', one === layer);
    this.part('.meaning').textContent = layer.meaning + (layer.most > 0 ? '' : ': none');
    this.part('.low').textContent = layer.text(layer.low);
    this.part('.high').textContent = layer.text(layer.high);
    this.part('.ramp').style.background = `linear-gradient(to right, ${layer.ramp})`;
    this.part('.whole').setAttribute('aria-pressed', frame === 0);
    this.part('.play').textContent = this.timer ? 'Pause' : 'Play';
    this.part('.track input').value = frame;
    this.part('output').textContent =
        this.spec.frames[frame].map((time) => this.timeText(time)).join(' to ');
    const events = this.marksIn(frame, true);
    const more = events.length > 3 ? [`and ${events.length - 3} earlier`] : [];
    this.part('.events').textContent = [...events.slice(-3), ...more].join(' · ');
  }
}
