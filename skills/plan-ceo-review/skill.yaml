prefix: ceo-plans
title: CEO Plan
tag: ceo-plan
weight: 0.8
