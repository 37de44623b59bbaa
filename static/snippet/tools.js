// Links for the team: the visual editor, previews, and leaving one's own visits out.

const ignore = takeParameter("liftwise_ignore");
if (ignore) writeCookie("ignore", ignore == "0" ? "" : "1");

const editorToken = takeParameter("liftwise-editor");
const previewToken = takeParameter("liftwise_preview");
let tool = editorToken ? `editor/${editorToken}` : previewToken && `preview/${previewToken}`;
try {
  if (tool) sessionStorage.liftwise_tool = tool;
  else tool = sessionStorage.liftwise_tool;
} catch {}

if (/^\w+\/[\w:.-]+$/.test(tool)) {
  const tag = document.createElement("script");
  excluded = isSuspended = true;
  tag.src = `${server}/${tool}.js`;
  tag.setAttribute("nonce", script.nonce);
  // Written into the page, a preview holds the parser as the tag does, and so behaves like a test.
  if (tool[0] == "p" && !script.async && document.readyState == "loading")
    document.write(tag.outerHTML);
  else document.head.append(tag);
}
