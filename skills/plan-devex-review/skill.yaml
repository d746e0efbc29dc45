prefix: devex-reviews
title: Devex Review
tag: devex-review
weight: 0.6
