package mpi

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/warpblas/warpblas/internal/gpu/dynlib"
)

// Variable names the library or its folder.
const Variable = "WARPBLAS_MPI"

// ErrMissing means that no library was found.
var ErrMissing = errors.New("MPI is missing")

// names lists the libraries of MPICH and its kin, of the standard ABI and of Open MPI. The launcher's own comes first.
func names() []string {
	list := []string{"libmpi.so.12", "libmpich.so.12", "libmpi_abi.so.1", "libmpi.so.40"}
	if os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		return slices.Concat(list[3:], list[2:3])
	}
	return list
}

func find() (lib dynlib.Library, path string, err error) {
	folders, named := []string{""}, os.Getenv(Variable)
	if info, err := os.Stat(named); named != "" && (err != nil || !info.IsDir()) {
		if lib, err = dynlib.Open(named); err != nil {
			return 0, "", fmt.Errorf("%s: %w", Variable, err)
		}
		return lib, named, nil
	} else if named != "" {
		folders[0] = named
	} else if launcher, err := exec.LookPath("mpiexec"); err == nil {
		folders = []string{filepath.Join(filepath.Dir(launcher), "..", "lib"), ""}
	}
	for _, folder := range folders {
		for _, name := range names() {
			path = filepath.Join(folder, name)
			if lib, err = dynlib.Open(path); err == nil {
				return lib, path, nil
			}
		}
	}
	return 0, "", fmt.Errorf("%w: none of %v is beside mpiexec, on the loader's path or in %s; install MPICH or Open MPI, "+
		"as with `conda install -c conda-forge mpich` or `apt install openmpi-bin`, or set %[3]s to the library", ErrMissing, names(), Variable)
}
