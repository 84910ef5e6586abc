// One quantity by which the map is coloured: its values (fabric_map.cpp writes them) and its scale.

const CODE_LETTERS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+/';
const IDLE_COLOUR = '#d3d8e0';
// Both darken steadily, so they can be read without telling hues apart.
const LOAD_RAMP = ['#b7dda6', '#6fc4b0', '#349dc0', '#2468ac', '#13236b'];
const TROUBLE_RAMP = ['#f0d885', '#f5a840', '#e8672c', '#b0234a', '#4d0a4f'];

function colourAlong(ramp, share) {
  const position = share * (ramp.length - 1);
  const first = Math.min(Math.floor(position), ramp.length - 2);
  const channels = [1, 3, 5].map((at) => {
    const [from, to] = [0, 1].map((next) => parseInt(ramp[first + next].slice(at, at + 2), 16));
    return Math.round(from + (to - from) * (position - first));
  });
  return `rgb(${channels})`;
}

class MapLayer {
  constructor(spec, frames) {
    Object.assign(this, spec, {frames, rowOf: new Map()});
    for (let i = 0; i < spec.items.length; i += 3) this.rowOf.set(spec.items[i], i / 3);
    const bits = new Uint32Array(spec.codes.length / 2).map((_, i) => {
      const [high, low] = [0, 1].map((k) => CODE_LETTERS.indexOf(spec.codes[2 * i + k]));
      const code = 64 * high + low;
      return code && (code + spec.base) << 16;
    });
    this.values = new Float32Array(bits.buffer);

    this.high = Math.max(spec.most, spec.leastScale);
    this.low = !spec.logarithmic ? 0 : this.high >= 1 ? 1 : 1e-8;
    this.ramp = ['Load', 'Traffic'].includes(spec.name) ? LOAD_RAMP : TROUBLE_RAMP;
    this.colours = Array.from({length: 101}, (_, step) => colourAlong(this.ramp, step / 100));
  }

  value(item, frame) {
    const row = this.rowOf.get(item);
    return row === undefined ? 0 : this.values[row * this.frames + frame];
  }

  worst(items, frame) {
    return Math.max(...items.map((item) => this.value(item, frame)));
  }

  /** The device and its peer, or -1, at the item's worst port over the whole run. */
  worstPort(item) {
    const row = this.rowOf.get(item);
    return row === undefined ? null : this.items.slice(3 * row + 1, 3 * row + 3);
  }

  /** From 0 to 1 along the scale. */
  share(value) {
    const share = this.logarithmic ?
        Math.log(value / this.low) / Math.log(this.high / this.low) : value / this.high;
    return Math.min(1, Math.max(0, share));
  }

  colour(value) {
    return value > 0 ? this.colours[Math.round(100 * this.share(value))] : IDLE_COLOUR;
  }

  /** Values are kept to 0.4%, so a third digit would mislead. */
  text(value) {
    const shown = value < 256 && Number.isInteger(value) ? value : Number(value.toPrecision(2));
    return quantityText(shown, this.unit);
  }
}
