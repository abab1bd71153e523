// Saves a chart for a slide: with its question, sentence and settings, dark on white, at 16:9.

const SLIDE_SIZE = { width: 1280, height: 720 };
const SLIDE_FONT = 21;

// As lines of Plotly's text, which would otherwise read a name as HTML or TeX, and never wrap.
function wrapped(text, font, width) {
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const lines = [];
  for (const word of text.match(/\S{1,40}\s*/g) ?? []) {
    if (lines.length && pen.measureText(lines.at(-1) + word).width <= width) lines.push(lines.pop() + word);
    else lines.push(word);
  }
  return lines.map((line) => line.replace(/[&<>$]/g, (sign) => `&#${sign.charCodeAt(0)};`));
}

// `onScreen` is the same figure as Plotly has it now, which differs while an animation plays.
async function saveSlide(figure, onScreen, { question, sentence, settings }, format) {
  const family = "Arial, Helvetica, sans-serif";
  const scale = SLIDE_FONT / USUAL_FONT;
  const { data, layout } = withFontsScaled(patched(figure, figure.layout.meta?.saved ?? {}), scale);
  if (figure.frames) {
    figure.frames[0].data.forEach((_, trace) => Object.assign(data[trace], { x: onScreen.data[trace].x, y: onScreen.data[trace].y }));
    layout.sliders[0].active = onScreen.layout.sliders[0].active;
    delete layout.updatemenus;
  }
  // A chart with many rows gets a larger slide of the same shape.
  const growth = Math.max(1, (1.1 * layout.height + 150) / SLIDE_SIZE.height);
  const [width, height] = [SLIDE_SIZE.width, SLIDE_SIZE.height].map((size) => Math.round(size * growth));
  const EDGE = 32;
  const parts = [
    [question, { size: 32, weight: 700, color: "#111111" }],
    [sentence, { size: 22, weight: 400, color: "#111111" }],
    [settings, { size: 16, weight: 400, color: "#5c626b" }],
  ].flatMap(([text, font]) =>
    wrapped(text ?? "", `${font.weight} ${font.size}px ${family}`, width - 2 * EDGE).map((line) => ({ line, font })),
  );
  const headerHeight = parts.reduce((sum, { font }) => sum + 1.35 * font.size, 24);

  // A trial layout finds the margins that the labels need. The header then goes into the top one.
  Object.assign(layout, { template: TEMPLATE, paper_bgcolor: "white" });
  layout.font.family = family;
  for (const side of "lrtb") layout.margin[side] *= scale;
  const trial = { format: "full-json", width, height: height - headerHeight, imageDataOnly: true };
  const needed = JSON.parse(await Plotly.toImage({ data, layout }, trial)).layout.computed.margin;
  const margin = { autoexpand: false };
  for (const side of "lrtb") margin[side] = needed[side] + (side === "t" ? headerHeight : EDGE / 2);
  let y = 18;
  const header = parts.map(({ line, font }) => {
    const place = { xref: "paper", yref: "paper", x: 0, y: 1, xshift: EDGE - margin.l, yshift: margin.t - y };
    y += 1.35 * font.size;
    return { ...place, text: line, font, xanchor: "left", yanchor: "top", showarrow: false };
  });
  if (layout.legend.yref === "container") layout.legend.y = 1 - headerHeight / height;
  layout.margin = margin;
  layout.annotations = [...(layout.annotations ?? []), ...header];
  const filename = question.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.slice(0, 10).join("-") ?? "chart";
  await Plotly.downloadImage({ data, layout }, { format, width, height, filename, scale: format === "png" ? 1.5 : 1 });
}
