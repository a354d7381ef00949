"""What runs the pages: the server, workspaces, background jobs and the state of a view."""
