// Turns the description of a chart (chart.hpp) into a Chart.js chart.

// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
const PALETTE =
    ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#333333', '#999999'];
const DASHES = [[], [], [7, 3], [2, 2], [], [7, 3], [2, 2], [9, 3, 2, 3]];
const POINTS = ['circle', 'triangle', 'rect', 'rectRot'];
const cycled = (list, index) => list[index % list.length];

Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, color: FAINT});
Object.assign(Chart.defaults.font, {family: FONT_FAMILY, size: 11});
Chart.defaults.borderColor = '#e8ebf0';

/** Ticks at powers of ten, or at 1, 2 and 5 times them over a short range. */
function logarithmicTicks(scale) {
  const [first, last] = [Math.floor(Math.log10(scale.min)), Math.ceil(Math.log10(scale.max))];
  const ticks = [];
  for (let power = first; power <= last; power += last - first > 9 ? 2 : 1) {
    for (const step of last - first > 3 ? [1] : [1, 2, 5]) ticks.push(Number(`${step}e${power}`));
  }
  const inside = ticks.filter((value) => value >= scale.min && value <= scale.max);
  if (inside.length > 1) scale.ticks = inside.map((value) => ({value}));
}

const axisText = (axis, value) => quantityText(unskipped(value, axis.skips), axis.unit);

/** `values` are all that the axis must show. */
function numberScale(axis, values, marks) {
  const marked = marks.map(({at}) => at);
  const largest = [...values, ...marked].reduce((most, v) => Math.max(most, Math.abs(v)), 0);
  const [factor, unit] = multipleFor(axis.unit, axis.max ?? largest);
  const skips = axis.skips.length > 0;
  const ownUnits = (axis.logarithmic || skips) && axis.unit in MULTIPLES;
  const linearTicks = largest / factor < 1e5 && !skips ? 9 : 6;  // long numbers run into each other
  const scale = {
    type: axis.logarithmic ? 'logarithmic' : 'linear',
    min: axis.min ?? undefined,
    max: axis.max ?? undefined,
    title: {display: true, text: unit && !ownUnits ? `${axis.label} (${unit})` : axis.label},
    ticks: {
      maxRotation: 0,
      maxTicksLimit: axis.logarithmic ? 12 : linearTicks,
      includeBounds: false,
      callback: (v) => ownUnits ? axisText(axis, v) : numberText(v / factor, 6),
    },
  };
  if (marked.length > 0) {
    scale.suggestedMin = Math.min(...marked);
    scale.suggestedMax = Math.max(...marked) * 1.04;
  }
  if (axis.logarithmic) {
    Object.assign(scale, {afterBuildTicks: logarithmicTicks, suggestedMax: largest * 1.3});
  }
  return scale;
}

function categoryScale(spec) {
  const callback = (index) => shortened(spec.categories[index], 44);
  return {type: 'category', grid: {display: false}, ticks: {color: INK, autoSkip: false, callback}};
}

const valuesOf = (spec, ...keys) => spec.curves.flatMap((c) => keys.flatMap((key) => c[key]));

function rangeText(curve, index, axis) {
  if (!(curve.high[index] > curve.low[index])) return '';
  return `${axisText(axis, curve.low[index])} to ${axisText(axis, curve.high[index])}`;
}

function valueText(spec, {dataset: {curve}, dataIndex}) {
  const range = rangeText(curve, dataIndex, spec.y);
  const value = quantityText(curve.y[dataIndex], spec.y.unit);
  return `${curve.name || spec.y.label}: ${value}${range && ` (${range})`}`;
}

function curveDatasets(spec, curve, index) {
  const colour = cycled(PALETTE, index);
  const points = (ys) => curve.x.map((x, i) => ({x, y: ys[i]}));
  const scatter = spec.kind === 'scatter';
  const sparse = spec.kind === 'line' && curve.x.length <= 16;
  const alone = (i) => (curve.y[i - 1] ?? null) === null && (curve.y[i + 1] ?? null) === null;
  const line = {
    curve,
    label: curve.name,
    data: points(curve.y),
    showLine: !scatter,
    stepped: ['distribution', 'steps'].includes(spec.kind),
    borderColor: colour,
    backgroundColor: scatter ? colour + '99' : colour,
    borderWidth: scatter ? 1 : 1.75,
    borderJoinStyle: 'round',
    clip: 5,
    borderDash: cycled(DASHES, index),
    pointStyle: cycled(POINTS, index),
    pointRadius: scatter && curve.x.length <= 40 ? 5 :
        scatter || sparse ? 3 : curve.x.map((_, i) => alone(i) ? 2 : 0),
  };
  if (scatter || curve.low.length === 0) return [line];
  const edge = {showLine: true, borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, order: 1};
  return [
    line,
    {...edge, data: points(curve.low)},
    {...edge, data: points(curve.high), fill: '-1', backgroundColor: colour + '2b'},
  ];
}

function pointsChart(spec) {
  const y = numberScale(spec.y, valuesOf(spec, 'y', 'high'), spec.yMarks);
  return {
    type: 'scatter',
    data: {datasets: spec.curves.flatMap((curve, index) => curveDatasets(spec, curve, index))},
    options: {
      interaction: {mode: 'nearest', axis: spec.kind === 'line' ? 'x' : 'xy', intersect: false},
      scales: {
        x: numberScale(spec.x, valuesOf(spec, 'x'), spec.xMarks),
        y: {...y, beginAtZero: !spec.y.logarithmic},
      },
    },
    plugins: [marksPlugin(spec.xMarks, spec.yMarks)],
    hover: {
      title: ([item]) => item ? `${spec.x.label}: ${axisText(spec.x, item.raw.x)}` : '',
      label: (item) => valueText(spec, item),
    },
  };
}

function barDataset(curve, index, data) {
  return {curve, data, label: curve.name, backgroundColor: cycled(PALETTE, index)};
}

function barsChart(spec) {
  const stacked = spec.kind === 'stackedBars';
  const x = numberScale(spec.y, valuesOf(spec, 'y', 'high'), spec.yMarks);
  const reach = valuesOf(spec, 'y', 'high', 'low').filter((value) => value !== null);
  x.suggestedMax = Math.max(x.suggestedMax ?? 0, ...reach);
  // Bars on a logarithmic axis start at its end, where the shortest would vanish.
  if (spec.y.logarithmic) x.suggestedMin = Math.min(x.suggestedMin ?? Infinity, ...reach) / 10;
  return {
    type: 'bar',
    data: {labels: spec.categories, datasets: spec.curves.map((c, i) => barDataset(c, i, c.y))},
    options: {
      indexAxis: 'y',
      maxBarThickness: 26,
      scales: {x: {...x, stacked}, y: {...categoryScale(spec), stacked}},
    },
    plugins: [marksPlugin(spec.yMarks, []), ...(stacked ? [] : [barValuesPlugin(spec)])],
    hover: {label: (item) => valueText(spec, item)},
    rowHeight: stacked ? 20 : 12 + 16 * spec.curves.length,
  };
}

function timelineChart(spec) {
  const spans = ({y, low, high}) => y.map((row, i) => ({y: `${row}`, x: [low[i], high[i]]}));
  return {
    type: 'bar',
    data: {
      labels: spec.categories.map((_, row) => `${row}`),
      datasets: spec.curves.map((curve, index) => barDataset(curve, index, spans(curve))),
    },
    options: {
      indexAxis: 'y',
      grouped: false,
      maxBarThickness: 18,
      scales: {x: numberScale(spec.x, valuesOf(spec, 'high'), spec.xMarks), y: categoryScale(spec)},
    },
    plugins: [marksPlugin(spec.xMarks, [])],
    hover: {
      title: ([item]) => spec.categories[item.raw.y],
      label: ({dataset: {curve}, dataIndex}) =>
          `${curve.name}: ${rangeText(curve, dataIndex, spec.x)}`,
    },
    rowHeight: 15,
  };
}

function drawChart(figure, spec) {
  const make = {bars: barsChart, stackedBars: barsChart, timeline: timelineChart}[spec.kind];
  const {hover, rowHeight, ...config} = (make ?? pointsChart)(spec);
  const upright = make === barsChart ? spec.yMarks : spec.xMarks;
  const top = 4 + MARK_LINE_HEIGHT * Math.min(upright.length, LABELLED_MARKS);
  const height = rowHeight ? Math.max(130, 84 + rowHeight * spec.categories.length) : 266;
  figure.querySelector('.plot').style.flexBasis = `${top + height}px`;
  config.options.layout = {padding: {top, right: spec.kind === 'bars' ? 70 : 4}};
  const named = (item, data) => data.datasets[item.datasetIndex].curve !== undefined;
  config.options.plugins = {
    legend: {
      display: spec.curves.length > 1 || (!rowHeight && Boolean(spec.curves[0]?.name)),
      position: 'bottom',
      labels: {
        color: INK,
        usePointStyle: spec.kind === 'scatter',
        boxWidth: make || spec.kind === 'scatter' ? 9 : 22,
        boxHeight: make || spec.kind === 'scatter' ? 9 : 0,
        filter: named,
      },
    },
    tooltip: {
      filter: (item) => item.dataset.curve !== undefined,
      callbacks: {...hover, afterLabel: (item) => item.dataset.curve.notes[item.dataIndex]},
    },
  };
  config.plugins.push(skipsPlugin(spec.x.skips));
  new Chart(figure.querySelector('canvas'), config);
}
