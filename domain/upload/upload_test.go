package upload_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/upload"
	"signpost/infra/picture"
	"signpost/infra/store/storetest"
)

func TestEachWorkspaceHasItsOwnQuota(t *testing.T) {
	ctx, store := t.Context(), storetest.Open(t)
	directory := storetest.Directory(t, store)
	uploads := upload.NewService(store.Links, picture.NewProcessor(), directory)
	member := func(email string) account.Actor {
		return storetest.Member(t, store, email)
	}
	ada, bob := member("ada@example.com"), member("bob@example.com")
	var dot bytes.Buffer
	require.NoError(t, png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1))))
	filling := upload.File{Image: upload.Image{Name: "filling", Bytes: upload.QuotaBytes - 1}, Content: dot.Bytes()}
	require.NoError(t, store.Links.AddUpload(ctx, ada.WorkspaceID, &filling, func(upload.Usage) error { return nil }))

	_, err := uploads.Add(ctx, ada, dot.Bytes())
	assert.True(t, fault.Is(err, fault.TooLarge), err)
	_, err = uploads.Add(ctx, bob, dot.Bytes())
	assert.NoError(t, err)
	require.NoError(t, uploads.Delete(ctx, ada, filling.ID))
	_, err = uploads.Add(ctx, ada, dot.Bytes())
	assert.NoError(t, err)
}
