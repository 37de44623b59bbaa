// Served in place of the editor, with the reason as `session`.

delete sessionStorage.liftwise_tool;
alert(session);
location.reload();
