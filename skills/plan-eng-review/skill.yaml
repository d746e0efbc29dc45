prefix: eng-reviews
title: Eng Review
tag: eng-review
weight: 0.7
