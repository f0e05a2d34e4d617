package report

import (
	"errors"
	"io"

	"github.com/redhanded-project/redhanded/internal/store"
)

func writeHTML(io.Writer, *store.Results, Summary, Options) error { return errors.ErrUnsupported }
