// Paints one frame of the map.

const DOWN = 3;
const LINK_STATES = {
  1: {text: 'ran below its rate', colour: '#d55e00', dashes: [12, 4],
      key: 'Long dashes are a slow link.'},
  2: {text: 'was drained', colour: '#1b2430', dashes: [10, 4, 2, 4],
      key: 'A black line of dashes and dots is a drained link.'},
  [DOWN]: {text: 'was down', colour: '#d55e00', dashes: [3, 4],
           key: 'A dotted line or a cross is a link that was down.'},
};
const FOUND_COLOUR = '#c2187a';

/** The name if it fits; else its last part, as "leaf12" of "p0-leaf12", or its number. */
function fittedName(pen, name, width) {
  const fitting = [name, name.replace(/^p\d+-/, ''), name.match(/\d+$/)?.[0] ?? ''].find(
      (text) => text && pen.measureText(text).width <= width);
  return fitting ?? (width > 40 ? shortened(name, Math.floor(width / 7)) : '');
}

function tracePoints(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

/** The same line, moved sideways. */
function shifted(points, distance) {
  const [dx, dy] = [0, 1].map((axis) => points.at(-1)[axis] - points[0][axis]);
  const step = distance / Math.hypot(dx, dy);
  return points.map(([x, y]) => [x - dy * step, y + dx * step]);
}

function traceBox(pen, {x, y, width, height}, grow = 0) {
  pen.beginPath();
  pen.roundRect(x - grow, y - grow, width + 2 * grow, height + 2 * grow, Math.min(4, width / 5));
}

class MapPainter {
  /** `view` has the layer, state, frame and findings, and what is hovered or found. */
  constructor(pen, geometry, view) {
    Object.assign(this, {pen, geometry}, view);
  }

  paint() {
    Object.assign(this.pen, {font: SMALL_FONT, textBaseline: 'middle', textAlign: 'left'});
    this.paintLabels();
    this.pen.textAlign = 'center';
    this.paintLines();
    for (const box of this.geometry.boxes) if (!box.single) this.paintGroup(box);
    for (const cell of this.geometry.cells) this.paintCell(cell);
    for (let i = this.findings.length; i > 0; i--) this.paintFinding(i, this.findings[i - 1].items);
    if (this.hovered?.box) this.ring(this.hovered);
    if (this.found) this.paintFound(this.found);
  }

  /** Rings and names each device, and draws a link by itself, even if its line holds many. */
  paintFound({names, cells, line}) {
    const {pen} = this;
    Object.assign(pen, {strokeStyle: FOUND_COLOUR, fillStyle: FOUND_COLOUR, lineWidth: 2.5});
    pen.font = `600 12px ${FONT_FAMILY}`;
    const upper = cells.reduce((a, b) => b.y < a.y ? b : a);
    if (line && !cells.every(({box}) => box.single)) {
      const edge = (cell) => cell === upper ? cell.y + cell.height + 4 : cell.y - 4;
      tracePoints(pen, cells.map((cell) => [cell.x + cell.width / 2, edge(cell)]));
    } else if (line) {
      for (const side of [-4, 4]) tracePoints(pen, shifted(line.points, side));
    }
    cells.forEach((cell, i) => {
      traceBox(pen, cell, 4);
      pen.stroke();
      const above = cell === upper && cell.y > 20;
      if (cell.box.single && !this.geometry.rows[cell.box.row].hosts) return;
      rimmedText(pen, names[i], cell.x + cell.width / 2, cell.y + (above ? -13 : cell.height + 15));
    });
  }

  paintLabels() {
    const {pen} = this;
    pen.fillStyle = FAINT;
    for (const row of this.geometry.rows) pen.fillText(row.label, row.x, row.y);
    Object.assign(pen, {font: `600 12px ${FONT_FAMILY}`, fillStyle: INK});
    for (const panel of this.geometry.panels) pen.fillText(panel.title, panel.x, panel.y + 8);
    pen.font = SMALL_FONT;
  }

  /** The worst go on top. While the pointer is on something, lines that do not touch it fade. */
  paintLines() {
    const {pen, layer, hovered, found} = this;
    const crowded = this.geometry.lines.length > 200;
    const lines = this.geometry.lines.map((line) => {
      const [state, value] = [this.state, layer].map((one) => one.worst(line.items, this.frame));
      return {line, state, value};
    });
    lines.sort((a, b) => a.state - b.state || a.value - b.value);
    for (const {line, state, value} of lines) {
      const chosen = line === hovered || line.ends.includes(hovered?.box);
      const share = layer.share(value);
      const sought = found?.line ? line === found.line : line.ends.includes(found?.cells[0].box);
      pen.globalAlpha = (hovered ? chosen : !found || sought) ? 1 : 0.12;
      pen.lineWidth = (crowded ? 0.5 + 0.9 * share : 1 + 1.4 * share) + (line === hovered ? 2 : 0);
      pen.strokeStyle = layer.colour(value);
      if (state > 0) {
        Object.assign(pen, {strokeStyle: '#fff', lineWidth: 6});
        tracePoints(pen, line.points);
        Object.assign(pen, {strokeStyle: LINK_STATES[state].colour, lineWidth: 2.5});
        pen.setLineDash(LINK_STATES[state].dashes);
      }
      tracePoints(pen, line.points);
      pen.setLineDash([]);
    }
    pen.globalAlpha = 1;
  }

  paintGroup(box) {
    const {pen} = this;
    Object.assign(pen, {fillStyle: '#fff', strokeStyle: '#b9c1cc', lineWidth: 1});
    traceBox(pen, box);
    pen.fill();
    pen.stroke();
    if (!box.heading) return;
    pen.fillStyle = INK;
    pen.fillText(fittedName(pen, box.label, box.width - 4), box.x + box.width / 2, box.y + 10);
  }

  paintCell(cell) {
    const {pen, layer} = this;
    const value = layer.worst(cell.items, this.frame);
    pen.fillStyle = layer.colour(value);
    const {x, y, width, height, box} = cell;
    const row = this.geometry.rows[box.row];
    if (!box.single) {
      pen.fillRect(x, y, width, height);
    } else {
      traceBox(pen, cell);
      pen.fill();
      pen.fillStyle = row.hosts ? FAINT : value > 0 && layer.share(value) > 0.55 ? '#fff' : INK;
      // One name decides for the row, so that its labels are all of one kind.
      const room = (row.hosts ? box.slot : width) - 3;
      const longest = row.boxes.at(-1).name;
      const kept = fittedName(pen, longest, room);
      const limit = kept === longest ? room : Math.min(room, pen.measureText(kept).width + 4);
      const label = fittedName(pen, box.name, /^\d+$/.test(kept) ? limit : room);
      if (kept) pen.fillText(label, x + width / 2, y + (row.hosts ? height + 9 : height / 2 + 1));
    }
    if (!box.single && this.state.worst(cell.items, this.frame) === DOWN) {
      Object.assign(pen, {strokeStyle: '#d55e00', lineWidth: 1.5});
      tracePoints(pen, [[x, y], [x + width, y + height]]);
      tracePoints(pen, [[x + width, y], [x, y + height]]);
    }
  }

  ring(cell) {
    Object.assign(this.pen, {strokeStyle: INK, lineWidth: 1.5});
    traceBox(this.pen, cell, 2.5);
    this.pen.stroke();
  }

  /** Outlines the finding's devices and link, and puts its number there. */
  paintFinding(number, items) {
    const {pen, geometry} = this;
    const cells = items.map((item) => geometry.cells[item]).filter(Boolean);
    if (cells.length === 0) return;
    for (const cell of cells) this.ring(cell);
    const points = geometry.lines.find((line) => items.includes(line.items[0]))?.points;
    const [{x: left, y: top, width, height, box}] = cells;
    let [x, y] = box.single ? [left + width - 11 + 16 * number, top - 7] :
                              [left + width / 2, top + height + 11];
    if (points) {
      Object.assign(pen, {strokeStyle: INK, lineWidth: 1});
      for (const side of [-3.5, 3.5]) tracePoints(pen, shifted(points, side));
      const [from, to] = points.length === 2 ? points : [points[8], points[8]];
      [x, y] = from.map((start, axis) => start + (to[axis] - start) * (0.2 * number + 0.15));
    }
    Object.assign(pen, {fillStyle: INK, strokeStyle: '#fff', lineWidth: 3});
    pen.beginPath();
    pen.arc(x, y, 8, 0, 2 * Math.PI);
    pen.stroke();
    pen.fill();
    pen.fillStyle = '#fff';
    pen.fillText(number, x, y + 0.5);
  }
}
