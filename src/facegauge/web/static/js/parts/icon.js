// Line icons on a 24-unit grid.

import { svg } from "../dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const HEAD = ring(12, 12, 9.5);
const LENS = `${ring(10.5, 10.5, 7)}M15.5 15.5L21 21M7.5 10.5h6`;
const CAMERA =
  "M3 9a2 2 0 0 1 2-2h2.5L9 4.5h6L16.5 7H19a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z";

const PATHS = {
  ahead: `${HEAD}M9 9.5v1M15 9.5v1M9.5 15.5h5`,
  alert: `${HEAD}M12 7.5v5.5M12 16.5v.1`,
  "arrow-left": "M20 12H4M10 6l-6 6 6 6",
  "arrow-right": "M4 12h16M14 6l6 6-6 6",
  camera: CAMERA + ring(12, 13, 3.5),
  "camera-off": `${CAMERA}M3 3l18 19`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${HEAD}M12 7v5l3.5 2`,
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  down: "M6 9.5l6 6 6-6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  gauge: `M4.2 19a9.5 9.5 0 1 1 15.6 0M13.2 12.8L16.5 9${ring(12, 14, 1.6)}`,
  key: `${ring(8, 15.5, 4.5)}M11.3 12.3L20 3.5M16.5 7l3 3`,
  left: `${HEAD}M6.5 9.5v1M11.5 9.5v1M7.5 15.5h4`,
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4a8.5 8.5 0 1 0 10.5 10.5z",
  paw:
    "M12 12c-3 0-6 4.5-5 7 .8 2 3.2.8 5 .8s4.2 1.2 5-.8c1-2.5-2-7-5-7z" +
    [ring(4.5, 11, 1.6), ring(9, 6, 1.8), ring(15, 6, 1.8), ring(19.5, 11, 1.6)].join(""),
  pencil: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  people: `${ring(9, 8, 3.5)}M2.5 20a6.5 6 0 0 1 13 0M16 4.7a3.5 3.5 0 0 1 0 6.6M18.5 15c2 1 3 2.8 3 5`,
  photo: `M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM4 18l6-6 4 4 2.5-2.5L21 17${ring(15.5, 8.5, 1)}`,
  plus: "M12 5v14M5 12h14",
  question: "M8.5 8.5a3.5 3.5 0 1 1 5.3 3c-1.2.7-1.8 1.3-1.8 2.7M12 18.5v.1",
  report: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 17v-3M12.5 17v-5.5M15.5 17v-2",
  right: `${HEAD}M12.5 9.5v1M17.5 9.5v1M12.5 15.5h4`,
  smile: `${HEAD}M9 9v1M15 9v1M8 14c1.5 3.3 6.5 3.3 8 0`,
  swap: "M4 8h15l-3.5-3.5M20 16H5l3.5 3.5",
  trash: "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13",
  video: "M3 7h12v10H3zM15 11l6-3.5v9L15 13",
  wave: "M4.5 13.5c2.5-5 5-4 7.5-1.5s5 3.5 7.5-1.5",
  "zoom-in": `${LENS}M10.5 7.5v6`,
  "zoom-out": LENS,
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
