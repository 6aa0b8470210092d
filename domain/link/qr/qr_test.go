package qr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/base/fault"
	"signpost/domain/link"
	"signpost/domain/link/qr"
	"signpost/infra/picture"
	"signpost/infra/store/storetest"
)

func TestAPreviewIsTheCodeThatTheLinkWillHave(t *testing.T) {
	ctx, store := t.Context(), storetest.Open(t)
	directory := storetest.Directory(t, store)
	actor := storetest.Member(t, store, "ada@example.com")
	links := link.NewService(store.Links, directory, link.Policy{})
	codes := qr.NewService(store.Links, links, picture.NewProcessor())

	previewed, err := codes.Preview(ctx, actor, "https://go.example/frühling", qr.Style{})
	require.NoError(t, err)
	made, _, err := links.Create(ctx, actor, link.Request{Spec: link.Spec{URL: "https://shop.example/"}, Key: "frühling"})
	require.NoError(t, err)
	saved, err := codes.ForLink(ctx, actor, made.ID, "", qr.Style{})
	require.NoError(t, err)
	assert.Equal(t, saved, previewed)

	_, err = codes.Preview(ctx, actor, "javascript:alert(1)", qr.Style{})
	assert.True(t, fault.Is(err, fault.Invalid), err)
}
