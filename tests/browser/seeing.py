"""What a viewer can really see."""

_CUT_OFF = """(nodes) => nodes.flatMap((node) => {
  const box = node.getBoundingClientRect();
  const pokesOutOf = (frame) =>
    box.top < frame.top - 2 || box.bottom > frame.bottom + 2
    || box.left < frame.left - 2 || box.right > frame.right + 2;
  let isCut = !box.height || pokesOutOf({top: 0, left: 0, bottom: innerHeight, right: innerWidth});
  for (let outer = node.parentElement; outer; outer = outer.parentElement) {
    if (getComputedStyle(outer).overflow !== "visible" && outer.clientHeight)
      isCut ||= pokesOutOf(outer.getBoundingClientRect());
  }
  const heads = node.closest(".pt-week-hours")?.previousElementSibling;
  isCut ||= heads && box.top < heads.getBoundingClientRect().bottom - 2;
  const clips = getComputedStyle(node).overflow !== "visible";
  const extra = [node.scrollHeight - node.clientHeight, node.scrollWidth - node.clientWidth];
  isCut ||= clips && Math.max(...extra) > 2;
  return isCut ? [`${node.className}: ${node.textContent.slice(0, 50)}`] : [];
})"""
_TYPE_SIZES = """(nodes) => nodes.map(
  (node) => parseFloat(getComputedStyle(node).fontSize) * node.currentCSSZoom)"""


def cut_off(page, selector):
    """Those that are hidden, clipped or outside the window, if only in part."""
    return page.locator(selector).evaluate_all(_CUT_OFF)


def smallest_type(page, selector):
    """In pixels."""
    return min(page.locator(selector).evaluate_all(_TYPE_SIZES), default=float("inf"))


def page_scrolls(page):
    return page.locator(".stMain").evaluate(
        "(main) => main.scrollHeight > main.clientHeight + 2 || main.scrollWidth > main.clientWidth"
    )
