"""trueTree and pvclust under R's names."""
