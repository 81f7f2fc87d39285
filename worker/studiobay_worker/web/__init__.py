"""The review page. It acts only through the client, so a click is the same decision as any other."""
