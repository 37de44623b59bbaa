const reference = document.getElementById("reference");

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  defaultModelsExpandDepth: 0,
  syntaxHighlight: false,
  validatorUrl: null, // Else the page sends the schema's address to swagger.io.
});
