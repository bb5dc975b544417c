package restore

import "os"

// copyOwner has nothing to do on Windows, where a file inherits its access from its folder.
func copyOwner(*os.File, string) {}
