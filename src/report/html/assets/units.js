// Numbers and their units, as people read them.

const MULTIPLES = {
  us: [[1e-3, 'ns'], [1, 'us'], [1e3, 'ms'], [1e6, 's'], [6e7, 'min'], [3.6e9, 'h']],
  B: [[1, 'B'], [1e3, 'KB'], [1e6, 'MB'], [1e9, 'GB'], [1e12, 'TB']],
  'Gb/s': [[1e-3, 'Mb/s'], [1, 'Gb/s'], [1e3, 'Tb/s']],
};

/** The factor and the name of the multiple of `unit` that suits `value`. */
function multipleFor(unit, value) {
  const multiples = MULTIPLES[unit];
  if (!multiples) return [1, unit];
  return multiples.filter(([factor]) => factor <= Math.abs(value || 1)).pop() ?? multiples[0];
}

function numberText(value, digits = 4) {
  if (value !== 0 && Math.abs(value) < 2e-3) {
    return Number(value.toPrecision(Math.min(digits, 3))).toExponential();
  }
  const rounded = Math.abs(value) >= 1e3 ? Math.round(value) : Number(value.toPrecision(digits));
  return rounded.toLocaleString('en-US', {maximumFractionDigits: 8});
}

function quantityText(value, unit, digits = 4) {
  const [factor, name] = multipleFor(unit, value);
  const number = numberText(value / factor, digits);
  if (name === '$') return name + number;
  return ['', '%', '×'].includes(name) ? number + name : `${number} ${name}`;
}

function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? letters.slice(0, most - 1).join('') + '…' : text;
}

/** What a place on an axis stands for, where the axis skips stretches of time. */
function unskipped(value, skips) {
  return skips.reduce((sum, {at, length}) => sum + (value > at ? length : 0), value);
}
