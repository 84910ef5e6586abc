// The map's controls: the layer, the time and the pointer.

class FabricMap {
  constructor(figure, spec) {
    this.spec = spec;
    this.part = (selector) => figure.querySelector(selector);
    this.layers = spec.layers.map((layer) => new MapLayer(layer, spec.frames.length));
    this.state = new MapLayer(spec.state, spec.frames.length);
    const telling = ({name, most}) => name === spec.findings[0]?.layer && most > 0;
    this.layer = this.layers.find(telling) ?? this.layers[0];
    this.frame = 0;  // the whole run

    this.addLayerButtons();
    this.addClock();
    this.addKey();
    this.part('canvas').onpointermove = ({offsetX, offsetY}) => this.point(offsetX, offsetY);
    this.part('canvas').onpointerleave = () => this.point(NaN, NaN);
    this.resize();
    window.addEventListener('resize', () => this.resize());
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
    const slider = this.part('input');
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
    for (const {label, at} of this.spec.marks) {
      const frame = this.spec.frames.findIndex(([, end], index) => index > 0 && at < end);
      if (frame < 0) continue;
      const mark = Object.assign(element('span', '▼'), {className: 'mark', title: label});
      mark.style.left = `calc(8px + (100% - 16px) * ${(frame - 1) / (last - 1)})`;
      mark.onclick = () => this.stopAt(frame);
      this.part('.track').append(mark);
    }
  }

  addKey() {
    const key = this.part('figcaption small');
    if (this.state.most > 0) {
      key.append(' A dotted line or a cross is a link that was down; long dashes, a slow one.');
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
    this.show({hovered: null});
  }

  point(x, y) {
    const heat = (line) => this.layer.worst(line.items, this.frame);
    const hovered = this.geometry.cellAt(x, y) ??
        this.geometry.linesNear(x, y).sort((a, b) => heat(b) - heat(a))[0];
    if (hovered !== this.hovered) this.show({hovered});
    const tip = this.part('.tip');
    const fits = x + 16 + tip.offsetWidth < this.part('canvas').clientWidth;
    tip.style.left = `${fits ? x + 16 : Math.max(0, x - 16 - tip.offsetWidth)}px`;
    tip.style.top = `${y + 16}px`;
  }

  show(changes) {
    Object.assign(this, changes);
    const {layer, state, frame, hovered} = this;
    const pen = this.part('canvas').getContext('2d');
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.part('canvas').clientWidth + 1, this.geometry.height);
    new MapPainter(pen, this.geometry, {layer, state, frame, hovered, findings: this.spec.findings})
        .paint();
    this.showControls();
    this.part('.tip').hidden = !hovered;
    if (hovered) this.part('.tip').replaceChildren(...detailsOf(this, hovered));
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
    this.part('input').value = frame;
    this.part('output').textContent =
        this.spec.frames[frame].map((time) => quantityText(time, 'us')).join(' to ');
  }
}
