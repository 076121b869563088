import { buffer } from "node:stream/consumers";
import { renderAsync } from "@resvg/resvg-js";
import PDFDocument from "pdfkit";
import drawSvg from "svg-to-pdfkit";
import { bold, fontFiles, regular } from "./font.ts";

/** A figure's unit is the point, so this makes 360 pixels an inch. */
const PNG_ZOOM = 5;

export async function toPng(svg: string): Promise<Buffer> {
  const image = await renderAsync(svg, {
    font: { loadSystemFonts: false, fontFiles: Object.values(fontFiles), defaultFontFamily: "Inter" },
    fitTo: { mode: "zoom", value: PNG_ZOOM },
    background: "white",
    logLevel: "off",
  });
  return image.asPng();
}

/** A one-page vector PDF of the figure's own size, with its font embedded. The same input gives the same bytes. */
export function toPdf(svg: string, info: { Title: string; CreationDate: Date }): Promise<Buffer> {
  const size = (side: string) => Number(new RegExp(` ${side}="([\\d.]+)"`).exec(svg)?.[1]);
  const [width, height] = [size("width"), size("height")];
  const pdf = new PDFDocument({ size: [width, height], margin: 0, font: "", pdfVersion: "1.4", info });
  // pdfkit takes an opened font, though its types do not say so. That saves parsing it again for every figure.
  for (const [name, font] of Object.entries({ regular, bold })) pdf.registerFont(name, font as unknown as Buffer);
  // A dash with no gap is a solid line in SVG, and an error in pdfkit.
  const solid = svg.replace(/ stroke-dasharray="[\d.]+,0"/g, "");
  drawSvg(pdf, solid, 0, 0, {
    width,
    height,
    assumePt: true,
    fontCallback: (_, heavy) => (heavy ? "bold" : "regular"),
  });
  pdf.end();
  return buffer(pdf);
}

/** The SVG with its size in points, so that a document places it at the size of the PDF. */
export const inPoints = (svg: string): string =>
  svg.replace(/ width="([\d.]+)" height="([\d.]+)"/, ' width="$1pt" height="$2pt"');
