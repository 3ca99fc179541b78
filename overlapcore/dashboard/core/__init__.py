"""What every page shares: settings and links, the selected data, the cache, jobs, the live plot."""
