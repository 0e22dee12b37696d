"""The server: KServe models, write routes and pages, behind one middleware."""
