"""Reading and writing photos: the only code that knows a file format."""
