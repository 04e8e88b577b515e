"""What touches the machine: paths, files, threads and optional libraries."""
