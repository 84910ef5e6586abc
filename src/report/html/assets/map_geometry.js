// Where the map's boxes, cells and lines lie at a given width, and what lies under the pointer.

const ROW_LABEL_WIDTH = 52;
const BOX_PADDING = 3;

/** The largest cells that keep a box low, or slightly smaller ones that fill their last row. */
function gridFor(count, width) {
  let fitting;
  for (let pitch = 16;; pitch--) {
    const most = Math.max(1, Math.floor((width - 2 * BOX_PADDING) / pitch));
    const rows = Math.max(1, Math.ceil(count / most));
    const columns = Math.ceil(count / rows);
    if (rows * pitch > 84 && pitch > 3) continue;
    fitting ??= {pitch, rows, columns};
    if (rows * columns === count) return {pitch, rows, columns};
    if (pitch <= Math.max(3, 0.75 * fitting.pitch)) return fitting;
  }
}

class MapGeometry {
  constructor(spec, width) {
    let firstCell = 0;
    this.boxes = spec.boxes.map((box) => ({...box, first: (firstCell += box.count) - box.count}));
    this.rows = spec.rows.map((row) => ({...row, boxes: []}));
    for (const box of this.boxes) this.rows[box.row].boxes.push(box);
    this.cells = [];
    this.panels = [];
    this.placePanels(spec, width);
    this.lines = spec.lines.map(([a, b, links], index) => {
      const items = [0, 1].map((way) => spec.cells.length + 2 * index + way);
      const ends = [this.boxes[a], this.boxes[b]];
      return {ends, links, items, points: this.route(...ends)};
    });
  }

  placePanels(spec, width) {
    const narrow = this.rows.every((row) => row.hosts || row.boxes.length <= 16);
    const columns = spec.panels.length > 1 && narrow && width > 800 ? 2 : 1;
    const panelWidth = (width - 24 * (columns - 1)) / columns;
    let top = 0;
    this.height = 0;
    spec.panels.forEach((title, index) => {
      if (index % columns === 0) top = this.height + 10;
      const panel = {title, x: (index % columns) * (panelWidth + 24), y: top, width: panelWidth};
      this.panels.push(panel);
      const rows = this.rows.filter((row) => row.panel === index);
      const gap = spec.panels.length > 1 ? 62 : rows.length > 3 ? 84 : 124;
      const onTop = (box) => this.rows[this.boxes[box].row] === rows[0];
      const arched = spec.lines.some(([a, b]) => onTop(a) && onTop(b));
      let y = top + (title ? 26 : 4) + (arched ? 56 : 0);
      rows.forEach((row, i) => {
        if (i > 0) y += !row.label ? 10 : row.hosts ? gap * 0.45 : gap;
        y += this.placeRow(row, panel, y);
      });
      this.height = Math.max(this.height, y + 18);
    });
  }

  /** Returns the row's height. */
  placeRow(row, panel, top) {
    const margin = row.label ? ROW_LABEL_WIDTH : 0;
    const slot = (panel.width - margin) / (row.label ? row.boxes.length : 4);
    const single = row.label && row.boxes.every((box) => box.count === 1);
    const most = row.boxes.reduce((count, box) => Math.max(count, box.count), 1);
    const grid = gridFor(most, slot - Math.min(10, slot / 10));
    const heading = !single && row.boxes[0]?.label && slot > 46 ? 15 : 0;
    row.boxes.forEach((box, index) => {
      const side = Math.min(18, slot * 0.8);
      let size = row.hosts ? [side, side] : [Math.min(104, slot * 0.9), 24];
      if (!single) {
        const wide = row.label ? grid.columns * grid.pitch + 2 * BOX_PADDING : slot - 10;
        const high = grid.rows * grid.pitch + 2 * BOX_PADDING + heading;
        size = [Math.max(wide, heading ? 42 : 0), high];
      }
      const x = panel.x + margin + slot * (index + 0.5) - size[0] / 2;
      Object.assign(box, {x, y: top, width: size[0], height: size[1], single, heading, slot});
      this.placeCells(box, grid, (box.width - grid.columns * grid.pitch) / 2);
    });
    const height = row.boxes[0]?.height ?? 0;
    Object.assign(row, {x: panel.x, y: top + height / 2});
    return height;
  }

  placeCells(box, {pitch, columns}, indent) {
    const side = pitch - (pitch > 8 ? 2 : 1);
    for (let i = 0; i < box.count; i++) {
      const {x, y, width, height} = box.single ? box : {
        x: box.x + indent + (i % columns) * pitch + 0.5,
        y: box.y + box.heading + BOX_PADDING + Math.floor(i / columns) * pitch + 0.5,
        width: side,
        height: side,
      };
      this.cells.push({x, y, width, height, box, items: [box.first + i]});
    }
  }

  /** Straight between rows, and an arch within one. */
  route(a, b) {
    const [upper, lower] = a.y <= b.y ? [a, b] : [b, a];
    const [x0, x1] = [upper, lower].map((box) => box.x + box.width / 2);
    if (a.row !== b.row) return [[x0, upper.y + upper.height], [x1, lower.y]];
    const rise = Math.min(56, 14 + Math.abs(x1 - x0) / 14);
    return Array.from({length: 17}, (_, i) => {
      const along = i / 16;
      return [x0 + (x1 - x0) * along, a.y - 4 * rise * along * (1 - along)];
    });
  }

  cellAt(x, y) {
    return this.cells.find((cell) => x >= cell.x - 1 && x <= cell.x + cell.width + 1 &&
                                     y >= cell.y - 1 && y <= cell.y + cell.height + 1);
  }

  linesNear(x, y) {
    const near = ([x0, y0], [x1, y1]) => {
      const [dx, dy] = [x1 - x0, y1 - y0];
      const along = Math.min(1, Math.max(0, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy)));
      return Math.hypot(x0 + along * dx - x, y0 + along * dy - y) < 4;
    };
    return this.lines.filter(({points}) => points.slice(1).some((to, i) => near(points[i], to)));
  }
}
