"""Context loads and searches: finding the pages that bear on a request, and printing them within a budget."""
