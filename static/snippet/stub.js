// Stands in for the runtime until it has loaded, and for good if it never does. It is ES5, since
// Google Tag Manager refuses newer syntax.
window.liftwise =
  window.liftwise ||
  (function (stub) {
    ["track", "identify", "set", "consent", "ready"].forEach(function (name) {
      stub[name] = function (first, second) {
        stub.queue.push([name, first, second]);
      };
    });
    stub.variant =
      stub.payload =
      stub.visitor =
        function () {
          return null;
        };
    return stub;
  })({ queue: [] });
