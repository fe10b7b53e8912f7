// What the pointer and the wheel do on a chart.

import { element } from "../dom.js";
import { clamp } from "../numbers.js";
import { wheelPixels } from "../widgets/picture.js";

/** @import { View } from "../kernel/view.js" */

/** A press that moves fewer pixels is a click. */
const DRAG_PIXELS = 4;
const WHEEL_PIXELS_TO_DOUBLE = 240;

/**
 * @param {HTMLElement} plot The area and its axes.
 * @param {HTMLElement} area
 * @param {View} view
 * @param {(pointer: MouseEvent | null) => void} onHover
 * @param {(pointer: MouseEvent) => void} [onClick]
 */
export function addGestures(plot, area, view, onHover, onClick) {
  const band = area.appendChild(element("div", "band"));
  /** @type {{ x: number, from: number, position: number, pans: boolean, moved: boolean } | null} */
  let drag = null;

  /** @param {MouseEvent} event */
  const fractionAt = (event) => {
    const { left, width } = area.getBoundingClientRect();
    return (event.clientX - left) / width;
  };
  /** @param {MouseEvent | null} event */
  const hover = (event) => {
    view.hover(event && view.rowAt(fractionAt(event)));
    onHover(event);
  };
  /**
   * @param {number} from
   * @param {MouseEvent} event
   */
  const swept = (from, event) => {
    const [one, other] = [from, fractionAt(event)].map((fraction) => clamp(fraction, 0, 1));
    return { left: Math.min(one, other), width: Math.abs(one - other) };
  };
  const endDrag = () => {
    drag = null;
    band.style.width = "0";
  };

  plot.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    const isOnAxis = event.clientY > area.getBoundingClientRect().bottom;
    const pans = isOnAxis || event.shiftKey || event.button === 1;
    const from = fractionAt(event);
    drag = { x: event.clientX, from, position: view.positionAt(from), pans, moved: false };
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", (event) => {
    if (drag) drag.moved ||= Math.abs(event.clientX - drag.x) >= DRAG_PIXELS;
    if (drag?.moved && drag.pans) {
      view.show(drag.position, fractionAt(event), view.span);
    } else if (drag?.moved) {
      const { left, width } = swept(drag.from, event);
      band.style.left = `${left * 100}%`;
      band.style.width = `${width * 100}%`;
    }
    hover(event);
  });
  plot.addEventListener("pointerup", (event) => {
    if (!drag) return;
    if (!drag.moved) {
      view.jump(view.rowAt(fractionAt(event)));
      onClick?.(event);
    } else if (!drag.pans) {
      const { left, width } = swept(drag.from, event);
      view.show(view.positionAt(left + width / 2), 0.5, width * view.span);
    }
    endDrag();
    hover(event);
  });
  plot.addEventListener("pointercancel", endDrag);
  plot.addEventListener("pointerleave", () => hover(null));
  plot.addEventListener("dblclick", (event) => {
    view.reset();
    hover(event);
  });
  plot.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const [x, y] = wheelPixels(event);
      if (event.shiftKey || Math.abs(x) > Math.abs(y)) view.pan((x || y) / area.offsetWidth);
      else view.zoom(2 ** (-y / WHEEL_PIXELS_TO_DOUBLE), clamp(fractionAt(event), 0, 1));
      hover(event);
    },
    { passive: false },
  );
}
