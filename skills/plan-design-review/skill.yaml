prefix: design-reviews
title: Design Review
tag: design-review
weight: 0.5
