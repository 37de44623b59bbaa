// Reads the page's dataLayer, in both its forms: Tag Manager's objects and gtag's argument lists.

const onMessage = [];
let watchedLayer;
let messagesRead;

const readMessages = () => {
  while (messagesRead < watchedLayer.length) {
    const message = watchedLayer[messagesRead++];
    if (message) onMessage.forEach((reader) => guarded(reader)(message));
  }
};

// Some pages put a new list in the old one's place after this script has run.
onPage.push(() => {
  const layer = (window.dataLayer ||= []);
  if (layer != watchedLayer) {
    const push = layer.push;
    watchedLayer = layer;
    messagesRead = 0;
    layer.push = (...messages) => {
      const result = push.apply(layer, messages);
      readMessages();
      return result;
    };
  }
  readMessages();
});
